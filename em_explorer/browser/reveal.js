// Scrolls to an element and takes the keyboard there, once for each link that led to it.

let followed;

export default function ({ data }) {
  const target = document.querySelector(`.st-key-${data.key}`);
  if (!target || followed === data.link) return;
  followed = data.link;
  target.style.scrollMarginTop = "64px";
  target.scrollIntoView();
  const tab = target.querySelector('[role="tab"][aria-selected="true"]');
  (tab ?? Object.assign(target, { tabIndex: -1 })).focus({ preventScroll: true });
}
