// Takes the view and the keyboard to an element, or to the top of the page, once for each link that led there.
// The page is still filling, so the view stays on the element until the visitor next acts.

export default function ({ data: { key, link } }) {
  if (globalThis.emRevealed === link) return;
  globalThis.emRevealed = link;
  const main = document.querySelector('[data-testid="stMain"]');
  main.scrollTo(0, 0);
  if (!key) return;

  const filling = new ResizeObserver(() => {
    const target = document.querySelector(`.st-key-${key}`);
    if (globalThis.emRevealed !== link || !target) return;
    target.style.scrollMarginTop = "64px";
    target.scrollIntoView();
    const tab = target.querySelector('[role="tab"][aria-selected="true"]');
    (tab ?? Object.assign(target, { tabIndex: -1 })).focus({ preventScroll: true });
  });
  filling.observe(main.querySelector('[data-testid="stMainBlockContainer"]'));
  for (const act of ["wheel", "pointerdown", "keydown", "input", "popstate"])
    addEventListener(act, () => filling.disconnect(), { capture: true, once: true });
}
