// Keeps the workspace in the tab's own storage, and hands it to a new session. See workspace/browser_copy.py.
const PREFIX = "em-explorer/";

function held() {
  try {
    const names = Object.keys(sessionStorage).filter((key) => key.startsWith(PREFIX));
    return Object.fromEntries(names.map((key) => [key.slice(PREFIX.length), sessionStorage.getItem(key)]));
  } catch {
    return {}; // storage is switched off
  }
}

function stores(name, text) {
  try {
    sessionStorage.setItem(PREFIX + name, text);
    return true;
  } catch {
    return false;
  }
}

// An idle page does not call the server on reconnecting. If its session has gone, the next click would be lost.
function onReconnecting(call) {
  const app = document.querySelector('[data-testid="stApp"]');
  const isBack = () => app.dataset.testConnectionState === "CONNECTED" && app.dataset.testScriptState === "notRunning";
  globalThis.emConnection?.disconnect();
  globalThis.emConnection = new MutationObserver(() => isBack() && call());
  globalThis.emConnection.observe(app, { attributeFilter: ["data-test-connection-state"] });
}

// A call made while the page is drawn would send the controls' old values, such as the table that was in use before.
function whenDrawn(call) {
  const isDrawn = () => document.querySelector('[data-testid="stApp"]').dataset.testScriptState === "notRunning";
  globalThis.emWhenDrawn = setTimeout(() => (isDrawn() ? call() : whenDrawn(call)), 250);
}

export default function ({ data: { question, names, parts }, setTriggerValue }) {
  const marks = document.body.dataset;
  onReconnecting(() => setTriggerValue("reply", {}));
  if (question) {
    // After a reload or a reconnection, the address is one that the app wrote, and no link to follow.
    const isReturn = "workspace" in marks || performance.getEntriesByType("navigation")[0]?.type === "reload";
    if (marks.question !== question) setTriggerValue("reply", { parts: held(), isReturn });
    marks.question = question;
    return;
  }
  const before = Object.keys(held());
  for (const name of before) if (!names.includes(name)) sessionStorage.removeItem(PREFIX + name);
  const refused = Object.keys(parts).filter((name) => !stores(name, parts[name]) && name !== names[0]);
  const lacking = names.filter((name) => !(name in parts) && !before.includes(name));
  clearTimeout(globalThis.emWhenDrawn);
  if (refused.length || lacking.length) whenDrawn(() => setTriggerValue("reply", { refused, lacking }));
  marks.workspace = marks.question;
}
