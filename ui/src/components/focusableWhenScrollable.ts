/**
 * A `ref` callback for an element with a maximum height. It makes the element a tab stop while it
 * overflows, so that the keyboard can scroll it.
 */
export function focusableWhenScrollable(element: HTMLElement | null) {
  if (!element) return;
  const observer = new ResizeObserver(() => {
    if (element.scrollHeight > element.clientHeight) element.tabIndex = 0;
    else element.removeAttribute("tabindex");
  });
  observer.observe(element);
  return () => observer.disconnect();
}
