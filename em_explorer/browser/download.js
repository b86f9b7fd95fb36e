// Presses a hidden download button, once for each request.

export default function ({ data: { key, request } }) {
  const pressed = (globalThis.emDownloads ??= new Set());
  const press = () => {
    const button = document.querySelector(`.st-key-${key} button:enabled`);
    if (button && !pressed.has(request)) {
      pressed.add(request);
      button.click();
    }
  };
  // The browser may still be fetching the button's code.
  const watcher = new MutationObserver(press);
  watcher.observe(document.body, { childList: true, subtree: true });
  press();
  return () => watcher.disconnect();
}
