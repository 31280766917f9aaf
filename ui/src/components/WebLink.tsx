import { useMutation } from "@tanstack/react-query";
import { ArrowUpRight } from "lucide-react";
import type { ReactNode } from "react";
import { backend } from "../backend";
import { SAVES_NO_INPUT } from "../queries";

type Props = { url: string; variant?: "link" | "button"; children: ReactNode };

/** A link that opens in the owner's browser. If that fails, it shows the URL to copy. */
export function WebLink({ url, variant = "link", children }: Props) {
  const open = useMutation({ mutationFn: () => backend.openLink(url), meta: SAVES_NO_INPUT });
  return (
    <>
      <button type="button" role="link" className={variant} title={url} onClick={() => open.mutate()}>
        {children}
        <ArrowUpRight />
      </button>
      {open.error && (
        <span role="alert" className="unopened">
          {open.error.message} <code>{url}</code>
        </span>
      )}
    </>
  );
}
