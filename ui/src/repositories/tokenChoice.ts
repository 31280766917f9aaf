import type { Keep, TokenSource } from "../backend";

/**
 * Where a token comes from and where to keep it. It does not contain the token, so it is safe as a
 * mutation's cached variables.
 */
export type TokenChoice = { from: TokenSource["from"]; keep: Keep };

export const PASTED_TOKEN: TokenChoice = { from: "pasted", keep: "in_keychain" };
export const GH_LOGIN: TokenChoice = { from: "gh", keep: "in_keychain" };

/** Builds the backend's argument, reading a pasted token from its field at the last moment. */
export function tokenSource({ from }: TokenChoice, field: HTMLInputElement | null): TokenSource {
  return from === "gh" ? { from } : { from, token: field?.value ?? "" };
}
