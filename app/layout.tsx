import type { Viewport } from "next";
import type { ReactNode } from "react";
import { Providers } from "./_features/connection/providers.tsx";
import "./_ui/theme.css";

export const viewport: Viewport = { interactiveWidget: "resizes-content" };

/** Runs before the first paint, so that a chosen theme does not flash the other one. */
const APPLY_THEME = 'try{document.documentElement.dataset.theme=localStorage["stoa.theme"]||"system"}catch{}';

export default function RootLayout({ children }: { children: ReactNode }) {
  return (
    <html lang="en" suppressHydrationWarning>
      <body>
        <script>{APPLY_THEME}</script>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
