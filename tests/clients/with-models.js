// with-models.js STEPS COMMAND…: runs a command whose agent runs find a scripted model for either client.
// STEPS is a JSON list. It prints what the model was first sent and saw of each call, and the key it was shown.

import { spawn } from "node:child_process";
import { once } from "node:events";
import process from "node:process";
import { listen } from "./loopback.js";
import { startClaudeModel } from "./scripted-claude.js";
import { startCodexModel } from "./scripted-codex.js";

const [steps, program, ...args] = process.argv.slice(2);
const left = JSON.parse(steps);
const seen = { answers: [] };
const script = {
  nextStep(messages, headers) {
    seen.prompt ??= JSON.stringify(messages);
    seen.authorization ??= headers.authorization;
    return left.shift();
  },
  answer: (saw) => seen.answers.push(typeof saw === "string" ? saw : JSON.stringify(saw)),
};
const env = {
  ...process.env,
  ANTHROPIC_BASE_URL: await startClaudeModel(script),
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  CODEX_MODEL_ARGUMENTS: [
    ...(await startCodexModel(script)),
    "--config",
    "model_providers.scripted.requires_openai_auth=true",
  ].join(" "),
};
// Stands for a package registry.
const registry = await listen((_, response) => response.end("a package"));
for (const step of left) step.command &&= step.command.replace("REGISTRY", registry);

const [status] = await once(spawn(program, args, { env, stdio: ["ignore", "ignore", "inherit"] }), "exit");
process.stdout.write(JSON.stringify(seen), () => process.exit(status ?? 1));
