import { useQuery } from "@tanstack/react-query";
import { useTRPC } from "../connection/trpc.ts";

export function useAccount() {
  return useQuery(useTRPC().account.status.queryOptions());
}

async function post(path: string, body: object) {
  const response = await fetch(`/api/auth/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  if (response.ok) return;
  if (response.status === 429) throw new Error("Too many attempts. Wait a minute, then try again.");
  if (response.status === 400 || response.status === 401)
    throw new Error("That email and password do not match an account.");
  throw new Error(await response.text());
}

export function signIn(email: string, password: string) {
  return post("sign-in/email", { email: email.trim(), password });
}

export async function signOut() {
  await post("sign-out", {});
  location.assign("/sign-in");
}

/** A sign-in lasts a week from the last time that this was called. */
export function renewSignIn() {
  fetch("/api/auth/get-session").catch(() => {});
}

/** Names the person behind an event's `author`. */
export function useAuthorName() {
  const own = useAccount().data?.user?.id;
  return (author: string) => (author === own ? "You" : "A teammate");
}
