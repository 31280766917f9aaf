/** A `ref` for text whose height is capped. While it scrolls, it is a stop for the keyboard. */
export function focusableWhenScrollable(element: HTMLElement | null) {
  if (!element) return;
  const observer = new ResizeObserver(() => {
    if (element.scrollHeight > element.clientHeight) element.tabIndex = 0;
    else element.removeAttribute("tabindex");
  });
  observer.observe(element);
  return () => observer.disconnect();
}
