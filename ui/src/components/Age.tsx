import { useEffect, useState } from "react";
import { formatAge } from "../format";

const TICK_MS = 20_000;

/** Shows how long ago something happened, and keeps that up to date. */
export function Age({ time, suffix = "" }: { time: string; suffix?: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const age = formatAge(time, now);
  const nowLabel = suffix ? "just now" : "now";
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {age ? age + suffix : nowLabel}
    </time>
  );
}
