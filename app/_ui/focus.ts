let overflows: ResizeObserver | undefined;

/** A ref for a box of text that may scroll. While it does, it is a stop for Tab, so that the arrow keys can scroll it. */
export function scrollable(box: HTMLElement | null) {
  if (!box) return;
  overflows ??= new ResizeObserver((entries) => {
    for (const { target } of entries) {
      const scrolls = target.scrollHeight > target.clientHeight || target.scrollWidth > target.clientWidth;
      if (scrolls) target.setAttribute("tabindex", "0");
      else target.removeAttribute("tabindex");
    }
  });
  overflows.observe(box);
  return () => overflows?.unobserve(box);
}

const composer = () => document.querySelector<HTMLElement>("main textarea[data-composer]");

/** For a control that is about to go. Not by touch, where the focus would raise a keyboard over the conversation. */
export function focusComposer() {
  if (!matchMedia("(pointer: coarse)").matches) composer()?.focus();
}

/** Puts the keyboard in the page's composer, or else before its first control. */
export function focusPage() {
  focusComposer();
  const main = document.querySelector("main");
  if (!main || document.activeElement === composer()) return;
  // Only for now: a click that focused it would take Page Down away from the box that was clicked.
  main.tabIndex = -1;
  main.addEventListener("blur", () => main.removeAttribute("tabindex"), { once: true });
  main.focus();
}

/** Focuses an element whose code may still be loading, unless the person has gone on to another by then. */
export function focusWhenDrawn(id: string) {
  let from: Element | null | undefined;
  const giveUpAt = performance.now() + 5000;
  const attempt = () => {
    from ??= document.activeElement;
    if (![from, document.body].includes(document.activeElement) || performance.now() > giveUpAt) return;
    const element = document.getElementById(id);
    element?.focus();
    if (document.activeElement !== element) requestAnimationFrame(attempt);
  };
  // After a palette or a menu has let go of the focus.
  setTimeout(attempt);
}
