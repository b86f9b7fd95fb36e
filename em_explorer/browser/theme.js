// Colours and the Plotly settings that all our charts share.

export const palette = { colours: [], neutral: "" };

export function setPalette(colours, neutral) {
  Object.assign(palette, { colours, neutral });
}

export const colour = (component) => palette.colours[component % palette.colours.length];

export const channels = (hex) => [1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16));

export const faded = (hex, opacity) => `rgba(${channels(hex)},${opacity.toFixed(3)})`;

/** Streamlit's present theme, as seen from an element inside a component. */
export function themeOf(element) {
  const style = getComputedStyle(element);
  const read = (name) => style.getPropertyValue(`--st-${name}`).trim();
  return {
    text: read("text-color"),
    background: read("background-color"),
    primary: read("primary-color"),
    font: read("font"),
    grid: "rgba(128,132,142,0.16)",
  };
}

export const CONFIG = { displayModeBar: false, displaylogo: false, showSendToCloud: false, showTips: false };

/** A transparent Plotly layout in the theme's colours. What a chart's own layout says wins over the template. */
export function baseLayout(theme) {
  const axis = {
    gridcolor: theme.grid,
    linecolor: theme.grid,
    zeroline: false,
    automargin: false,
    exponentformat: "power",
    ticklabelstandoff: 4,
    title: { standoff: 6 },
  };
  return {
    template: { layout: { xaxis: axis, yaxis: axis, colorway: palette.colours } },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    font: { color: theme.text, family: theme.font, size: 12 },
    hoverlabel: { bgcolor: theme.background, font: { color: theme.text } },
    margin: { l: 56, r: 12, t: 8, b: 44 },
    showlegend: false,
  };
}

/** Make text safe where Plotly would read it as markup. */
export const plotlyText = (text) =>
  String(text).replace(/[&<>$]|(?<=%)\{/g, (character) => `&#${character.charCodeAt(0)};`);
