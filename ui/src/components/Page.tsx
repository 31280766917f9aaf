import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState, type ReactNode } from "react";
import { waitForInitialFetches } from "../refresh";

type Props = {
  /** The part that is on screen, if the page has several. Each waits for its own data. */
  loads?: string;
  children: ReactNode;
};

/**
 * The frame of a page. Everything below the header stays hidden until its data has loaded, so that a late
 * section cannot move a button from under the pointer.
 */
export function Page({ loads = "", children }: Props) {
  const client = useQueryClient();
  const [loaded, setLoaded] = useState<string>();
  useEffect(() => {
    let current = true;
    void waitForInitialFetches(client).then(() => current && setLoaded(loads));
    return () => {
      current = false;
    };
  }, [client, loads]);
  return (
    <div className="page" aria-busy={loaded !== loads}>
      {children}
    </div>
  );
}
