// Loads plotly.js once, and hands a Streamlit component over to the module that draws it.
import { moduleAt } from "./modules.js";
import { setPalette } from "./theme.js";

let plotly;

function loadPlotly(address) {
  // The reference is kept here because st.plotly_chart overwrites window.Plotly with its own copy.
  plotly ??= new Promise((resolve, reject) => {
    const script = Object.assign(document.createElement("script"), { src: address, onerror: reject });
    script.onload = () => resolve(globalThis.Plotly);
    document.head.append(script);
  });
  return plotly;
}

export async function mount({ parentElement, data: envelope, setStateValue, setTriggerValue }) {
  parentElement.emRoot ??= parentElement.appendChild(document.createElement("div"));
  const root = parentElement.emRoot;
  root.style.height = typeof envelope.height === "number" ? `${envelope.height}px` : envelope.height;
  root.emLatest = envelope;
  root.classList.toggle("em-loading", envelope.module === "player/stage.js");
  setPalette(envelope.colours, envelope.neutral);
  const [Plotly, module] = await Promise.all([loadPlotly(import.meta.resolve(envelope.plotly)), moduleAt(envelope.module)]);
  if (root.emLatest === envelope) module.default({ root, data: envelope.data, Plotly, setStateValue, setTriggerValue });
}
