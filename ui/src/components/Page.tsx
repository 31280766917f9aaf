import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState, type ReactNode } from "react";
import { waitForInitialFetches } from "../refresh";

/**
 * What is under the header appears all at once, so that a late section moves no button from under the
 * pointer.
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
