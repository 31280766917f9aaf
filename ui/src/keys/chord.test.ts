import { expect, test } from "vitest";
import { isPressed, type KeyPress } from "./chord";

const press = (key: string, overrides: Partial<KeyPress> = {}): KeyPress => ({
  key,
  code: "",
  ctrlKey: false,
  metaKey: false,
  altKey: false,
  shiftKey: false,
  ...overrides,
});

const CHORDS = ["j", "Shift+J", "Mod+J", "?", "]", "Mod++", "Space", "Enter", "Mod+Enter"];
const matching = (press: KeyPress) => CHORDS.filter((chord) => isPressed(chord, press));

test("a press means one chord, by its modifiers and not by Caps Lock", () => {
  expect(matching(press("j"))).toEqual(["j"]);
  expect(matching(press("J"))).toEqual(["j"]);
  expect(matching(press("J", { shiftKey: true }))).toEqual(["Shift+J"]);
  expect(matching(press("j", { ctrlKey: true }))).toEqual(["Mod+J"]);
  expect(matching(press("j", { altKey: true }))).toEqual([]);
  expect(matching(press(" "))).toEqual(["Space"]);
  expect(matching(press("Enter", { ctrlKey: true }))).toEqual(["Mod+Enter"]);
  expect(matching(press("Enter", { ctrlKey: true, shiftKey: true }))).toEqual([]);
});

test("chords work on any layout", () => {
  expect(matching(press("?", { shiftKey: true }))).toEqual(["?"]);
  expect(matching(press("]", { altKey: true }))).toEqual(["]"]);
  expect(matching(press("+", { ctrlKey: true, shiftKey: true }))).toEqual(["Mod++"]);
  expect(matching(press("о", { code: "KeyJ" }))).toEqual(["j"]);
  expect(matching(press("h", { code: "KeyJ" }))).toEqual([]);
});

test("Mod is Command on a Mac, and Ctrl elsewhere", () => {
  const presses = [press("k", { metaKey: true }), press("k", { ctrlKey: true })];
  expect(presses.map((each) => isPressed("Mod+K", each, true))).toEqual([true, false]);
  expect(presses.map((each) => isPressed("Mod+K", each, false))).toEqual([false, true]);
  expect(presses.some((each) => isPressed("k", each, true))).toBe(false);
});
