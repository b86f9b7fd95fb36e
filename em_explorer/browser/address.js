// Keeps the query of the address bar as Python says, without adding to the browser's history.

export default function ({ root, data }) {
  if (root.isConnected) history.replaceState(history.state, "", location.pathname + data.query);
}
