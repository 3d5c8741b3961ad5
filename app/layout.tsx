import type { Viewport } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { Providers } from "./_features/connection/providers.tsx";
import "./_ui/theme.css";

export const viewport: Viewport = { interactiveWidget: "resizes-content" };

/** Runs before the first paint, so that a chosen theme does not flash the other one. */
const APPLY_THEME = 'try{document.documentElement.dataset.theme=localStorage["stoa.theme"]||"system"}catch{}';

export default async function RootLayout({ children }: { children: ReactNode }) {
  // Reading a header also keeps every page from being rendered ahead, which would leave its scripts without the nonce.
  const [, nonce] = /'nonce-([^']+)'/.exec((await headers()).get("content-security-policy") ?? "") ?? [];
  return (
    <html lang="en" suppressHydrationWarning>
      <body>
        <script nonce={nonce} suppressHydrationWarning>
          {APPLY_THEME}
        </script>
        <Providers>{children}</Providers>
      </body>
    </html>
  );
}
