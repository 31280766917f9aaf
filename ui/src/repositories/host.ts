/** What the settings of this address's host go by. Null if it is not a web address. */
export function hostOf(address: string): string | null {
  try {
    const url = new URL(address.includes("://") ? address : `https://${address.trim()}`);
    return ["http:", "https:"].includes(url.protocol) ? url.host : null;
  } catch {
    return null;
  }
}
