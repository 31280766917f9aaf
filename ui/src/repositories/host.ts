/**
 * Returns the host and port under which an address's connection settings are stored, or null if it is not a
 * web address.
 */
export function hostOf(address: string): string | null {
  try {
    const url = new URL(address.includes("://") ? address : `https://${address.trim()}`);
    return ["http:", "https:"].includes(url.protocol) ? url.host : null;
  } catch {
    return null;
  }
}
