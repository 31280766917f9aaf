import type { Keep, TokenSource } from "../backend";

/** How the owner gives a token. It holds none, so a mutation may remember it. */
export type Grant = { from: TokenSource["from"]; keep: Keep };

export const PASTED: Grant = { from: "pasted", keep: "in_keychain" };
export const GH: Grant = { from: "gh", keep: "in_keychain" };

export function sourceOf({ from }: Grant, field: HTMLInputElement | null): TokenSource {
  return from === "gh" ? { from } : { from, token: field?.value ?? "" };
}
