// The player's keys, which work anywhere on the page unless a control has its own use for them.

const KEYS = {
  " ": (clock) => clock.toggle(),
  ArrowLeft: (clock) => clock.step(-1),
  ArrowRight: (clock) => clock.step(1),
  Home: (clock) => clock.seek(0),
  End: (clock) => clock.seek(clock.last),
};
const CONTROLS = `input, textarea, select, button, a, summary, canvas, [contenteditable], [role=tab], [role=slider],
  [role=menu], [role=listbox], [role=grid]`;
const DONE_WITH_ONCE_CLICKED = `button, a, select, summary, [role=tab], [type=radio], [type=checkbox],
  [role=combobox][aria-expanded=false]`;
const WORKING_A_CONTROL = ["Tab", "ArrowUp", "ArrowDown"];

// A click leaves the focus on a control, where Space would press it again. Whoever clicked means the player.
let clicked = null;
let settling = 0;
const noteFocus = () => (clicked = document.activeElement);
const noteClick = () => {
  // Now, because a key can arrive before any timer; and again once the control has moved the focus.
  noteFocus();
  settling = setTimeout(noteFocus);
};
const noteKey = ({ key }) => {
  clearTimeout(settling);
  if (WORKING_A_CONTROL.includes(key)) clicked = null;
};
document.addEventListener("pointerup", noteClick, true);
document.addEventListener("keydown", noteKey, true);

/** Call this as a key goes down, before the controls hear of it. `player` is the element that holds the panels. */
export function pressKey(event, clock, player) {
  if (!KEYS[event.key] || event.ctrlKey || event.metaKey || event.altKey || event.target.closest("dialog")) return;
  const control = event.target.closest(CONTROLS);
  if (control === clicked && control?.matches(DONE_WITH_ONCE_CLICKED)) control.blur();
  else if (control && !(player.contains(control) && leavesToThePlayer(control, event.key))) return;
  event.preventDefault();
  event.stopPropagation();
  KEYS[event.key](clock);
}

function leavesToThePlayer(control, key) {
  if (control.matches(".em-handle") && key.startsWith("Arrow")) return false;
  return control.matches(".em-slider") || (control.matches("button") && key !== " ");
}
