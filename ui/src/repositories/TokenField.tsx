import { useQuery } from "@tanstack/react-query";
import type { Ref } from "react";
import { backend, type ProviderKind } from "../backend";
import { Button, Field } from "../components/Form";
import { WebLink } from "../components/WebLink";
import { TOOL_NAMES, type TokenChoice } from "./tokenChoice";

type Props = {
  provider: ProviderKind;
  url: string;
  required: boolean;
  ref: Ref<HTMLInputElement>;
  /** Uses a tool's login in place of a pasted token. Null while the form is submitting. */
  onSignIn: ((choice: TokenChoice) => void) | null;
};

/**
 * The field for an access token. The token stays in the input element: it is never put in React state, an
 * attribute or a cache.
 */
export function TokenField({ provider, url, required, ref, onSignIn }: Props) {
  const page = useQuery({
    queryKey: ["token page", provider, url],
    queryFn: () => backend.tokenPage(provider, url),
  }).data;
  const tool = useQuery({
    queryKey: ["sign-in tool", provider, url],
    queryFn: () => backend.signInTool(provider, url),
    staleTime: "static",
    gcTime: 0,
  }).data;
  return (
    <div className="field">
      <div className="fields">
        <Field label={required ? "Access token" : "Access token, if the remote needs one"}>
          <input ref={ref} type="password" autoComplete="off" required={required} />
        </Field>
        {tool && (
          <Button disabled={!onSignIn} onClick={() => onSignIn?.({ tool, keep: "in_keychain" })}>
            Sign in with {TOOL_NAMES[tool]}
          </Button>
        )}
      </div>
      {page && (
        <p className="muted">
          <WebLink url={page.url}>Create a token</WebLink> with the scopes{" "}
          <code>{page.scopes.join(", ")}</code>.
        </p>
      )}
      <p className="muted">
        It is kept in your system keychain and sent only to this host. No agent is given it.
      </p>
    </div>
  );
}
