// Detects key presses that come from a key being held down. The web view's `repeat` flag misses some
// auto-repeats, so this also tracks key releases and the time between presses.

/**
 * Presses closer together than this count as repeats. It is longer than the auto-repeat interval, and
 * shorter than the time between two deliberate presses.
 */
const REPEAT_MS = 300;

const keysDown = new Set<string>();
const pressedAt = new Map<string, number>();
const repeatEvents = new WeakSet<Event>();

addEventListener(
  "keydown",
  (event) => {
    const { code, timeStamp, repeat } = event;
    const sinceLastPress = timeStamp - (pressedAt.get(code) ?? -Infinity);
    if (repeat || keysDown.has(code) || sinceLastPress < REPEAT_MS) repeatEvents.add(event);
    // macOS sends no keyup for a key that was pressed with ⌘.
    if (!event.metaKey) keysDown.add(code);
    pressedAt.set(code, timeStamp);
  },
  true,
);
addEventListener("keyup", ({ code }) => keysDown.delete(code), true);

export const isKeyRepeat = (event: KeyboardEvent) => repeatEvents.has(event);
