/** One formatter for all, since `toLocaleString` builds another for each call. */
const NUMBERS = new Intl.NumberFormat("en");

export const formatNumber = (number: number) => NUMBERS.format(number);

/** Formats a number with its noun, such as "1 file" or "1,200 files". */
export function formatCount(number: number, noun: string, plural = `${noun}s`): string {
  return `${formatNumber(number)} ${number === 1 ? noun : plural}`;
}

/** Formats the time since `time`, such as "5 min". Returns null if that is under a minute. */
export function formatAge(time: string, now: number): string | null {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return null;
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h`;
  return formatCount(Math.floor(minutes / (24 * 60)), "day");
}

export function formatSize(bytes: number): string {
  if (bytes < 1024) return formatCount(bytes, "byte");
  const kibibytes = bytes / 1024;
  return kibibytes < 1024 ? `${kibibytes.toFixed(1)} KiB` : `${(kibibytes / 1024).toFixed(1)} MiB`;
}

export const shortOid = (oid: string) => oid.slice(0, 12);

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(milliseconds / 1000, 0.1);
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

/** Returns the display name for an event's actor: `owner`, `countersign` or `agent:NAME`. */
export function actorName(actor: string): string {
  if (actor === "owner") return "You";
  if (actor === "countersign") return "Countersign";
  return actor.replace(/^agent:/, "");
}

/** Splits a text area's value into trimmed lines, without the blank ones. */
export const nonEmptyLines = (text: string) =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
