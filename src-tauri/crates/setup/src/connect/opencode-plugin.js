// Written by `countersign connect opencode --deny-push`, and removed by `countersign disconnect opencode`.
import { spawnSync } from "node:child_process";

const [program, ...args] = COMMAND;

export const Countersign = async () => ({
  "tool.execute.before": async ({ tool }, call) => {
    if (tool !== "bash") return;
    const input = JSON.stringify({ tool_input: call.args });
    const { status, stderr } = spawnSync(program, args, { input, encoding: "utf8" });
    if (status === 2) throw new Error(stderr);
  },
});
