import type { ReactNode } from "react";

export function Rows({ label, children }: { label: string; children: ReactNode }) {
  return (
    <ul aria-label={label} className="divide-y rounded-lg border empty:hidden">
      {children}
    </ul>
  );
}

/** A thing in a list: its mark, its name over a detail, and what can be done with it. */
export function ListRow({
  mark,
  name,
  detail,
  children,
}: {
  mark: ReactNode;
  name: ReactNode;
  detail?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <li className="flex min-h-11 items-center gap-2.5 py-1.5 pr-1.5 pl-3">
      <span className="shrink-0 text-faint">{mark}</span>
      <span className="min-w-0 grow">
        <span className="block truncate font-medium">{name}</span>
        {detail && <span className="wrap-anywhere block text-faint text-xs">{detail}</span>}
      </span>
      {children}
    </li>
  );
}
