// session.js CLIENT: one owner's machine with Claude Code or Codex and a scripted model. Each step is a line:
//
//   { "do": "script", "steps": […] }   what the model does next; a turn ends when they run out
//   { "do": "run", "command": […] }    runs a command to its end, and answers with its status and output
//   { "do": "open", "command": "…" }   starts a command in a terminal, on which no key is ever pressed
//   { "do": "turn" }                   waits for a turn to end, and answers with what the model saw in it

import { execFile, spawn } from "node:child_process";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import process from "node:process";
import { startClaudeModel } from "./scripted-claude.js";
import { startCodexModel } from "./scripted-codex.js";
import { answer, nextStep } from "./steps.js";

const API_KEY = "scripted";
const left = [];
const turns = [];
let answers = [];
let onTurn = () => {};

const model = {
  nextStep(messages) {
    const history = JSON.stringify(messages);
    // These requests are the client's own.
    if (/SUGGESTION MODE|single-line task title/.test(JSON.stringify(messages.at(-1)))) return undefined;
    if (left.length) return left.shift();
    turns.push({ history, answers });
    answers = [];
    onTurn();
    return undefined;
  },
  answer: (saw) => answers.push(typeof saw === "string" ? saw : JSON.stringify(saw)),
};

/** Signs Claude Code in, and answers the questions of its first start. */
async function setUpClaude() {
  const file = `${homedir()}/.claude.json`;
  const firstStart = {
    hasCompletedOnboarding: true,
    customApiKeyResponses: { approved: [API_KEY], rejected: [] },
    projects: { [process.cwd()]: { hasTrustDialogAccepted: true } },
  };
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), ...firstStart }));
  return {
    ANTHROPIC_BASE_URL: await startClaudeModel(model),
    ANTHROPIC_API_KEY: API_KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    DISABLE_AUTOUPDATER: "1",
  };
}

/** Puts the model in Codex's configuration, where a session that Countersign resumes finds it too. */
async function setUpCodex() {
  const file = `${homedir()}/.codex/config.toml`;
  const settings = (await startCodexModel(model)).filter((word) => word !== "--config");
  writeFileSync(file, `${settings.join("\n")}\n${readFileSync(file, "utf8")}`);
  appendFileSync(file, `\n[projects.${JSON.stringify(process.cwd())}]\ntrust_level = "trusted"\n`);
  return {};
}

const variables = await (process.argv[2] === "claude" ? setUpClaude() : setUpCodex());
const env = { ...process.env, ...variables, TERM: "xterm-256color" };

function run([program, ...args]) {
  return new Promise((resolve) => {
    const done = (error, stdout, stderr) => resolve({ status: error?.code ?? 0, output: stdout + stderr });
    execFile(program, args, { env }, done).stdin.end();
  });
}

function open(command) {
  const sized = `stty rows 40 columns 120; exec ${command}`;
  const terminal = spawn("script", ["--quiet", "--flush", "--command", sized, "/dev/null"], { env });
  terminal.stdout.on("data", (shown) => {
    process.stderr.write(shown);
    // A terminal answers where its cursor is.
    if (shown.includes("\x1b[6n")) terminal.stdin.write("\x1b[1;1R");
  });
}

async function turn() {
  if (!turns.length) await new Promise((resolve) => (onTurn = resolve));
  return turns.shift();
}

const actions = {
  script: ({ steps }) => left.push(...steps),
  run: ({ command }) => run(command),
  open: ({ command }) => open(command),
  turn,
};
// The next step is read meanwhile, so that a test which has given up does not leave this waiting.
for (let step; (step = await nextStep());) {
  Promise.resolve(actions[step.do](step)).then((result) => answer(result ?? null));
}
process.exit(0);
