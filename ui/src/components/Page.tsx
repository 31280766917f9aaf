import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState, type ReactNode } from "react";
import { waitForInitialFetches } from "../refresh";

/**
 * The frame of a page. Everything below the header stays hidden until its data has loaded, so that a late
 * section cannot move a button from under the pointer.
 */
export function Page({ children }: { children: ReactNode }) {
  const client = useQueryClient();
  const [loading, setLoading] = useState(true);
  useEffect(() => void waitForInitialFetches(client).then(() => setLoading(false)), [client]);
  return (
    <div className="page" aria-busy={loading}>
      {children}
    </div>
  );
}
