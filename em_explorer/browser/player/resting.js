// Tells the server at which iteration a player has come to rest. It is silent during playback.
import { clockNamed } from "./clock.js";

const QUIET_MS = 150;

export default function ({ root, data, setStateValue }) {
  const clock = clockNamed(data.clock);
  const report = () => {
    const place = { run: clock.run, iteration: clock.moment.iteration };
    const known = data.known?.run === place.run && data.known?.iteration === place.iteration;
    if (root.isConnected && clock.resting && !known) setStateValue("place", place);
  };
  clock.listeners.delete(root.emListener);
  root.emListener = () => {
    clearTimeout(root.emTimer);
    if (root.isConnected) root.emTimer = setTimeout(report, QUIET_MS);
    else clock.listeners.delete(root.emListener);
  };
  clock.listeners.add(root.emListener);
  root.emListener();
}
