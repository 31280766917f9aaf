// A model on loopback that speaks Anthropic's Messages, and makes whichever call `nextStep` gives.

import { json } from "node:stream/consumers";
import { listen } from "./loopback.js";

function toolOf(step) {
  if (step.do === "shell") return { name: "Bash", args: { command: step.command } };
  if (step.do === "call") return { name: `mcp__countersign__${step.tool}`, args: step.args };
  return { name: step.tool, args: step.args };
}

function events(step, turn, model) {
  const tool = step.do === "say" ? null : toolOf(step);
  const [content_block, delta] = tool
    ? [
        { type: "tool_use", id: `toolu_${turn}`, name: tool.name, input: {} },
        { type: "input_json_delta", partial_json: JSON.stringify(tool.args) },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text: step.text },
      ];
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id: `msg_${turn}`, type: "message", role: "assistant", model, content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

/** Starts the model, and returns its address. `answer` is given what it saw of each call. */
export function startClaudeModel({ nextStep, answer }) {
  let turn = 0;
  return listen(async (request, response) => {
    if (request.method !== "POST" || !request.url.split("?")[0].endsWith("/messages"))
      return response.writeHead(404).end();
    const { messages, tools, model } = await json(request);
    // A request with no tools is the client's own, such as for a title.
    let step = { do: "say", text: "Done." };
    if (tools?.length) {
      const result = messages.flatMap((it) => it.content).find((it) => it.tool_use_id === `toolu_${turn}`);
      if (result) answer(result.content);
      turn += 1;
      step = (await nextStep(messages, request.headers)) ?? step;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    const lines = events(step, turn, model).map((it) => `event: ${it.type}\ndata: ${JSON.stringify(it)}\n\n`);
    response.end(lines.join(""));
  });
}
