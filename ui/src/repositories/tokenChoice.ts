import type { Keep, TokenSource } from "../backend";

/** How the owner gives a token. It holds none, so a mutation may remember it. */
export type TokenChoice = { from: TokenSource["from"]; keep: Keep };

export const PASTED_TOKEN: TokenChoice = { from: "pasted", keep: "in_keychain" };
export const GH_LOGIN: TokenChoice = { from: "gh", keep: "in_keychain" };

export function tokenSource({ from }: TokenChoice, field: HTMLInputElement | null): TokenSource {
  return from === "gh" ? { from } : { from, token: field?.value ?? "" };
}
