import { createTRPCClient, httpBatchLink, httpLink, splitLink } from "@trpc/client";
import type { inferRouterOutputs } from "@trpc/server";
import { createTRPCContext } from "@trpc/tanstack-react-query";
import type { AppRouter } from "@/server/drivers/trpc/router.ts";

export type Outputs = inferRouterOutputs<AppRouter>;

export const { TRPCProvider, useTRPC } = createTRPCContext<AppRouter>();

export function createClient() {
  const url = "/api/trpc";
  return createTRPCClient<AppRouter>({
    links: [
      // A batch is as slow as its slowest call, and Stop must never wait for another.
      splitLink({
        condition: ({ type, path }) => type === "mutation" || path === "sandbox.runtimes",
        true: httpLink({ url }),
        false: httpBatchLink({ url, maxItems: 20 }),
      }),
    ],
  });
}
