// Whether a key is still down from before. The web view's own `repeat` misses some auto-repeats, so
// this also goes by the releases that it has seen, and by the clock.

/** Longer than the gap between two auto-repeats, and shorter than that between two decisions. */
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
    // macOS reports no release of a key that was pressed with ⌘.
    if (!event.metaKey) keysDown.add(code);
    pressedAt.set(code, timeStamp);
  },
  true,
);
addEventListener("keyup", ({ code }) => keysDown.delete(code), true);

export const isKeyRepeat = (event: KeyboardEvent) => repeatEvents.has(event);
