"use client";
import { PanelLeft, WifiOff } from "lucide-react";
import { usePathname, useRouter } from "next/navigation";
import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { IconButton } from "@/app/_ui/button.tsx";
import { Overlay } from "@/app/_ui/dialog.tsx";
import { Pending } from "@/app/_ui/states.tsx";
import { renewSignIn, useAccount } from "../account/sign-in.ts";
import { ConnectionProvider, useConnection } from "../connection/socket.tsx";
import { useCommand } from "./commands.ts";
import { useNotifications } from "./notifications.ts";
import { Palette } from "./palette.tsx";
import { Sidebar } from "./sidebar.tsx";

const OpenSidebar = createContext(() => {});

/** The frame round every page of the IDE. It draws nothing of them for someone who is not signed in. */
export function Shell({ children }: { children: ReactNode }) {
  const account = useAccount();
  const router = useRouter();
  const { user, needsSetup } = account.data ?? {};
  useEffect(renewSignIn, []);
  useEffect(() => {
    if (user === null)
      router.replace(
        needsSetup ? "/setup" : `/sign-in${location.pathname === "/" ? "" : `?next=${location.pathname}`}`,
      );
  }, [user, needsSetup, router]);

  return (
    <div className="flex h-dvh">
      {user ? (
        <ConnectionProvider>
          <Frame>{children}</Frame>
        </ConnectionProvider>
      ) : (
        <Pending query={account} />
      )}
    </div>
  );
}

function Frame({ children }: { children: ReactNode }) {
  const router = useRouter();
  const path = usePathname();
  const { isOffline } = useConnection();
  // The drawer belongs to the page that it was opened on, so going anywhere closes it.
  const [drawerAt, setDrawerAt] = useState<string>();
  if (drawerAt && drawerAt !== path) setDrawerAt(undefined);
  const close = () => setDrawerAt(undefined);
  useNotifications();
  useCommand("newSession", () => router.push("/"));

  return (
    <OpenSidebar value={() => setDrawerAt(path)}>
      <div className="w-64 shrink-0 border-r max-md:hidden">
        <Sidebar />
      </div>
      {drawerAt && (
        <Overlay title="Sessions" onClose={close} className="inset-y-0 left-0 w-72 max-w-[85vw] border-r">
          <Sidebar />
        </Overlay>
      )}
      <main className="flex min-w-0 grow flex-col">
        {isOffline && (
          <p
            role="status"
            className="flex items-center justify-center gap-2 border-warn/35 border-b bg-warn/8 px-3 py-1.5 text-xs"
          >
            <WifiOff className="size-3.5! text-warn" />
            The server cannot be reached. Reconnecting…
          </p>
        )}
        {children}
      </main>
      {/* A session draws its own, which finds files too. */}
      {!path.startsWith("/sessions/") && <Palette />}
    </OpenSidebar>
  );
}

export function TopBar({ children, bare }: { children?: ReactNode; bare?: boolean }) {
  const openSidebar = use(OpenSidebar);
  return (
    <header className={`flex h-11 shrink-0 items-center gap-2 pr-2 pl-2 md:pl-4 ${bare ? "" : "border-b"}`}>
      <IconButton icon={PanelLeft} label="Sessions" onClick={openSidebar} className="md:hidden" />
      {children}
    </header>
  );
}
