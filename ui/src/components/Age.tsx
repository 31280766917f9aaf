import { useEffect, useState } from "react";
import { age } from "../words";

const TICK_MS = 20_000;

export function Age({ time, suffix = "" }: { time: string; suffix?: string }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const ticking = setInterval(() => setNow(Date.now()), TICK_MS);
    return () => clearInterval(ticking);
  }, []);
  const words = age(time, now);
  return (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {words ? words + suffix : suffix ? "just now" : "now"}
    </time>
  );
}
