import type { SessionView } from "../backend";

type Wording = {
  /** The agent's state, for the card's heading. */
  state: string;
  /** The button that sends a request for changes. */
  button: string;
  /** What then happens. */
  outcome: string;
};

/** Says what a request for changes does to the card's agent. */
export function describeReach({ reach, agent, sandboxed }: SessionView): Wording {
  const name = agent ?? "The agent";
  const button = "Send to the agent";
  switch (reach) {
    case "nobody":
      return {
        state: "No agent listening",
        button,
        outcome: "No agent is listening, so you can copy this as a prompt next.",
      };
    case "listening":
      return { state: "Agent listening", button, outcome: "The agent is listening, and gets this at once." };
    case "wakes":
      return {
        state: "Agent listening",
        button: `Send and wake ${name}`,
        outcome: `${name} is idle, and starts on this by itself.`,
      };
    case "working":
      return { state: "Agent working", button, outcome: `${name} gets this when its turn ends.` };
    case "open":
      return {
        state: "Agent idle",
        button,
        outcome: `${name} is open but cannot be woken, and gets this with your next prompt.`,
      };
    case "ended":
      return {
        state: "Session ended",
        button: `Send and resume ${name}`,
        outcome: `${name} is resumed in the background with its history, ${
          sandboxed ? "in the sandbox" : "outside Countersign's sandbox"
        }, and may edit the checkout.`,
      };
  }
}
