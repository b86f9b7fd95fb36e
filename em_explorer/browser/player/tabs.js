// The tabs under a player stand at the screen's edge, where opening one would seem to do nothing.
import { reducedMotion } from "../dom.js";

const TOO_LITTLE = 150;
const ENOUGH = 340;

function makeRoom({ target }) {
  const tab = target.closest('[role="tab"]');
  const room = tab && innerHeight - tab.getBoundingClientRect().bottom;
  if (!tab || room > TOO_LITTLE) return;
  tab.closest('[data-testid="stMain"]')?.scrollBy({ top: ENOUGH - room, behavior: reducedMotion.matches ? "instant" : "smooth" });
}

for (const type of ["click", "keyup"]) document.addEventListener(type, makeRoom, true);
