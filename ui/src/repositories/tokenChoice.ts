import type { Keep, SignInTool, TokenSource } from "../backend";

/**
 * Where a token comes from and where to keep it. It does not contain the token, so it is safe as a
 * mutation's cached variables. With no tool, the token is pasted.
 */
export type TokenChoice = { tool: SignInTool | null; keep: Keep };

export const PASTED_TOKEN: TokenChoice = { tool: null, keep: "in_keychain" };

export const TOOL_NAMES: Record<SignInTool, string> = {
  gh: "gh",
  glab: "glab",
  git: "git's credential helper",
};

/** Builds the backend's argument, reading a pasted token from its field at the last moment. */
export function tokenSource({ tool }: TokenChoice, field: HTMLInputElement | null): TokenSource {
  return tool ? { from: "tool", tool } : { from: "pasted", token: field?.value ?? "" };
}
