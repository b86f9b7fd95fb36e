// Whether the page is waiting for the server, so that drawing can leave the processor to the answer.

// An answer that takes longer is long work, which is no reason to stand still.
const QUICK_MS = 400;
const app = document.querySelector('[data-testid="stApp"]');
let dueBy = 0;

const expect = () => (dueBy = performance.now() + QUICK_MS);
const note = () => (app.dataset.testScriptState === "running" ? expect() : (dueBy = 0));
if (app) new MutationObserver(note).observe(app, { attributeFilter: ["data-test-script-state"] });
// Streamlit shows that it is running only once the server says so.
app?.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches("input") && expect(), true);

export const isAnswerDue = () => performance.now() < dueBy;
