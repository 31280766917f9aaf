// The real Codex CLI, with a model on loopback that makes whichever call `nextStep` gives. The model is
// set on the command line, so that config.toml holds only what `countersign connect` wrote.

import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { listen } from "./loopback.js";

function modelOutput(step, call_id) {
  if (!step || step.do === "say") {
    return {
      type: "message",
      role: "assistant",
      content: [{ type: "output_text", text: step?.text ?? "Done." }],
    };
  }
  const [tool, args] =
    step.do === "shell"
      ? [{ name: "exec_command" }, { cmd: step.command, login: false, yield_time_ms: 30_000 }]
      : [{ namespace: "mcp__countersign", name: step.tool }, step.args];
  return { type: "function_call", call_id, ...tool, arguments: JSON.stringify(args) };
}

/** Starts the model, and returns the arguments that have Codex use it. `answer` is given what it saw of each call. */
export async function startCodexModel({ nextStep, answer }) {
  let turn = 0;
  const url = await listen(async (request, response) => {
    if (request.method !== "POST" || !request.url.endsWith("/responses"))
      return response.writeHead(404).end();
    const { input: seen } = await json(request);
    const result = seen.find((item) => item.call_id === `call_${turn}` && item.type.endsWith("_output"));
    if (result) answer(result.output);
    turn += 1;
    const events = [
      { type: "response.created", response: { id: `response_${turn}` } },
      {
        type: "response.output_item.done",
        item: modelOutput(await nextStep(seen, request.headers), `call_${turn}`),
      },
      { type: "response.completed", response: { id: `response_${turn}` } },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });

  const settings = {
    model: "scripted",
    model_provider: "scripted",
    "model_providers.scripted.name": "scripted",
    "model_providers.scripted.base_url": `${url}/v1`,
    "model_providers.scripted.wire_api": "responses",
    "model_providers.scripted.request_max_retries": 0,
    "model_providers.scripted.stream_max_retries": 0,
    check_for_update_on_startup: false,
    web_search: "disabled",
    "analytics.enabled": false,
    "feedback.enabled": false,
    "features.apps": false,
    "features.plugins": false,
    // A test's Countersign home lies under /tmp, which the sandbox may write. A real one does not.
    "sandbox_workspace_write.exclude_slash_tmp": true,
  };
  return Object.entries(settings).flatMap(([key, value]) => ["--config", `${key}=${JSON.stringify(value)}`]);
}

/** Runs Codex with these arguments, and exits as it does. */
export async function runCodex({ args, stdio, ...script }) {
  const program = fileURLToPath(import.meta.resolve("@openai/codex/bin/codex.js"));
  const codex = spawn(process.execPath, [program, ...args, ...(await startCodexModel(script))], {
    stdio: [...stdio, "inherit"],
  });
  const [status] = await once(codex, "exit");
  process.exit(status ?? 1);
}
