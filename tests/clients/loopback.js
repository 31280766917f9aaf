// A scripted model's server. A real client is run only where it can reach nothing else.

import { once } from "node:events";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";

/** Returns its address. */
export async function listen(handler) {
  if (Object.keys(networkInterfaces()).some((name) => name !== "lo")) {
    throw new Error("A client runs only in a network namespace that has loopback alone");
  }
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}
