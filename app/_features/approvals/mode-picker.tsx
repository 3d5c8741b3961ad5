import { useState } from "react";
import { Menu, MenuItem, Picker } from "@/app/_ui/menu.tsx";
import type { Mode } from "@/server/approvals/modes.ts";
import { useCommand } from "../shell/commands.ts";
import { MODES } from "./modes.ts";

export function ModePicker({ mode, onPick }: { mode: Mode; onPick(mode: Mode): void }) {
  const [isOpen, setOpen] = useState(false);
  useCommand("mode", (typed) => {
    const named = typed.trim().toLowerCase();
    if (Object.hasOwn(MODES, named)) onPick(named as Mode);
    // After the palette or the composer has let go of the focus.
    else setTimeout(() => setOpen(true));
  });
  const { label, icon } = MODES[mode];
  const trigger = (
    <Picker icon={icon} aria-label={`Mode: ${label}`} title={label}>
      <span className="@max-sm:hidden">{label}</span>
    </Picker>
  );
  return (
    <Menu open={isOpen} onOpenChange={setOpen} trigger={trigger}>
      {(Object.keys(MODES) as Mode[]).map((one) => (
        <MenuItem
          key={one}
          icon={MODES[one].icon}
          hint={MODES[one].hint}
          checked={one === mode}
          onSelect={() => onPick(one)}
        >
          {MODES[one].label}
        </MenuItem>
      ))}
    </Menu>
  );
}
