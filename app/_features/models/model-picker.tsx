import { useQuery } from "@tanstack/react-query";
import { Columns3, Cpu, Plus, ScrollText } from "lucide-react";
import { useRouter } from "next/navigation";
import { useState } from "react";
import { Menu, MenuDivider, MenuItem, Picker } from "@/app/_ui/menu.tsx";
import type { ModelInfo } from "@/server/models/model.ts";
import { useAccount } from "../account/sign-in.ts";
import { useTRPC } from "../connection/trpc.ts";
import { runCommand, useCommand } from "../shell/commands.ts";

export function useModels() {
  return useQuery(useTRPC().models.list.queryOptions());
}

export function ModelPicker({ current, onPick }: { current: ModelInfo | undefined; onPick(id: string): void }) {
  const [isOpen, setOpen] = useState(false);
  const { data: models = [], isSuccess } = useModels();
  const mayConnect = useAccount().data?.user?.may.manageSettings;
  const router = useRouter();
  // The connection may have been edited or deleted since a session chose it.
  const listed = isSuccess && !current?.scripted ? models.find(({ id }) => id === current?.id) : current;
  const name = listed?.name ?? "Choose a model";
  useCommand("model", (typed) => {
    const matches = models.filter((model) => model.name.toLowerCase().includes(typed.toLowerCase()));
    if (typed && matches[0] && matches.length === 1) onPick(matches[0].id);
    // After the palette or the composer has let go of the focus.
    else setTimeout(() => setOpen(true));
  });
  return (
    <Menu
      open={isOpen}
      onOpenChange={setOpen}
      trigger={
        <Picker icon={current?.scripted ? ScrollText : Cpu} aria-label={`Model: ${name}`}>
          {name}
        </Picker>
      }
    >
      {models.map((model) => (
        <MenuItem key={model.id} checked={model.id === current?.id} onSelect={() => onPick(model.id)}>
          {model.name}
        </MenuItem>
      ))}
      {models.length > (mayConnect ? 0 : 1) && <MenuDivider />}
      {models.length > 1 && (
        <MenuItem icon={Columns3} onSelect={() => runCommand("compare")}>
          Compare several
        </MenuItem>
      )}
      {mayConnect && (
        <MenuItem icon={Plus} onSelect={() => router.push("/settings/models")}>
          Connect a model
        </MenuItem>
      )}
    </Menu>
  );
}
