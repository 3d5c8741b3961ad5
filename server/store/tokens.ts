import { createHash, randomBytes } from "node:crypto";

/** 192 random bits. Only the hash is stored, so the token is shown once and a copy of the database opens nothing. */
export function newToken(prefix = ""): { token: string; hash: string } {
  const token = prefix + randomBytes(24).toString("base64url");
  return { token, hash: hashToken(token) };
}

export function hashToken(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}

/** The condition for a row whose `expiresAt` is absent or still ahead. */
export function unexpired() {
  return { OR: [{ expiresAt: null }, { expiresAt: { gt: new Date() } }] };
}

export function inDays(days: number) {
  return new Date(Date.now() + days * 86_400_000);
}
