// Building page elements. Text always goes in as text, never as markup.

/** `element("button.em-chip", {onclick}, "Label")`. Properties with a hyphen, and `role`, become attributes. */
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag || "div");
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-") || name === "role") made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children);
  return made;
}

/** Writing the same text again would still cost a layout. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** A small button that stays pressed. */
export function toggle(label, pressed, onChange, title = "") {
  const button = element("button.em-chip", { type: "button", title, "aria-pressed": pressed }, label);
  button.onclick = () => {
    button.setAttribute("aria-pressed", (pressed = !pressed));
    onChange(pressed);
  };
  return button;
}

/** A small menu of `[value, words]` pairs. */
export function menu(label, choices, chosen, onChange) {
  const options = choices.map(([value, words]) => element("option", { selected: value === chosen }, words));
  const select = element("select.em-chip", { title: label, "aria-label": label }, ...options);
  select.onchange = () => onChange(choices[select.selectedIndex][0]);
  return select;
}

export function swatch(colour) {
  return element("span.em-swatch", { style: `background:${colour}` });
}

const formats = [];

/** A number with a true minus sign, in scientific form where fixed decimals would hide it. */
export function number(value, decimals = 3) {
  if (!Number.isFinite(value)) return "–";
  const size = Math.abs(value);
  const fixed = value === 0 || (size >= 10 ** -decimals && size < 1e12);
  formats[decimals] ??= new Intl.NumberFormat("en", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    useGrouping: false,
  });
  return (fixed ? formats[decimals].format(value) : value.toExponential(2)).replaceAll("-", "−");
}

export const loadStyles = (href) =>
  new Promise((onload) => document.head.append(element("link", { rel: "stylesheet", href, onload })));

let isSaving = false;

/** A canvas's pixels for each of the page's. */
export const pixelRatio = () => (isSaving ? 2 : clamp(devicePixelRatio, 1, 2));

/** Do some work during which canvases are as fine as a saved picture needs. */
export async function sharply(work) {
  isSaving = true;
  await work().finally(() => (isSaving = false));
}

export const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
