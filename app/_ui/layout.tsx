import type { ReactNode } from "react";
import { Separator } from "react-resizable-panels";
import { Logo } from "./logo.tsx";

/** A page that stands alone, outside the IDE. */
export function Standalone({
  title,
  lead,
  wide,
  children,
}: {
  title: string;
  lead?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}) {
  return (
    <main className="min-h-dvh bg-panel px-4 pt-[6dvh] pb-10">
      <title>{`${title} · Stoa`}</title>
      <div className={`mx-auto grid grid-cols-1 gap-5 ${wide ? "max-w-xl" : "max-w-sm"}`}>
        <header className="grid justify-items-center gap-1 text-center">
          <Logo size={36} />
          <h1 className="mt-3 font-semibold text-xl tracking-tight">{title}</h1>
          {lead && <p className="text-soft">{lead}</p>}
        </header>
        {children}
      </div>
    </main>
  );
}

export function Divider({ label }: { label: string }) {
  return (
    <Separator
      aria-label={label}
      className="min-h-px min-w-px bg-line outline-none hover:bg-accent focus-visible:bg-accent"
    />
  );
}

export function Card({ children }: { children: ReactNode }) {
  return <div className="rounded-xl border bg-page p-5 shadow-rest">{children}</div>;
}

export function Section({
  title,
  lead,
  action,
  children,
}: {
  title: string;
  lead?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}) {
  return (
    <section className="grid grid-cols-1 gap-4">
      <header className="grid grid-cols-[minmax(0,1fr)_auto] items-center max-sm:gap-y-1 sm:items-start">
        <h2 className="wrap-anywhere font-semibold text-base">{title}</h2>
        {lead && <p className="wrap-anywhere col-start-1 text-soft max-sm:col-end-3">{lead}</p>}
        {action && <div className="col-start-2 row-start-1 ml-4 flex sm:row-end-3">{action}</div>}
      </header>
      {children}
    </section>
  );
}
