import clsx from "clsx";
import { Check, ChevronDown, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ComponentProps, ReactNode } from "react";

export function Menu({
  trigger,
  align = "start",
  children,
  ...state
}: {
  open?: boolean;
  onOpenChange?(isOpen: boolean): void;
  trigger: ReactNode;
  align?: "start" | "end";
  children: ReactNode;
}) {
  return (
    <DropdownMenu.Root modal={false} {...state}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className="z-40 max-h-(--radix-dropdown-menu-content-available-height) min-w-48 max-w-[min(22rem,92vw)] overflow-y-auto rounded-lg border bg-raised p-1 shadow-float outline-none"
        >
          {children}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

type ItemProps = { icon?: LucideIcon; checked?: boolean; danger?: boolean; onSelect(): void; children: ReactNode };

export function MenuItem({ icon: Icon, checked, danger, onSelect, children }: ItemProps) {
  return (
    <DropdownMenu.Item
      onSelect={onSelect}
      {...(checked !== undefined && { role: "menuitemradio", "aria-checked": checked })}
      className={clsx(
        "flex h-8 cursor-pointer items-center gap-2 rounded-md px-2 outline-none data-highlighted:bg-tint",
        danger && "text-bad",
      )}
    >
      {Icon && <Icon className={clsx(!danger && "text-faint")} />}
      <span className="grow truncate">{children}</span>
      {checked && <Check className="text-accent" />}
    </DropdownMenu.Item>
  );
}

export function MenuDivider() {
  return <DropdownMenu.Separator className="-mx-1 my-1 border-t" />;
}

/** The trigger of a menu that picks one thing, showing the current pick. */
export function Picker({ icon: Icon, children, ...props }: ComponentProps<"button"> & { icon: LucideIcon }) {
  return (
    <button
      type="button"
      className="flex h-7 min-w-0 items-center gap-1.5 rounded-md px-2 text-soft text-xs hover:bg-tint hover:text-ink"
      {...props}
    >
      <Icon className="size-3.5!" />
      <span className="truncate font-medium">{children}</span>
      <ChevronDown className="size-3! text-faint" />
    </button>
  );
}
