// Saving the player's panels as one PNG.
import { element } from "../dom.js";

export const SCALE = 2;
const MARGIN = 12;

export async function drawFigure(context, Plotly, { data, layout }) {
  const { width, height } = layout;
  const image = new Image();
  image.src = await Plotly.toImage({ data, layout }, { format: "png", width, height, scale: SCALE });
  await image.decode();
  context.drawImage(image, 0, 0, width, height);
}

export async function savePicture(area, slots, theme, name) {
  const whole = area.getBoundingClientRect();
  const [width, height] = [whole.width, whole.height].map((side) => Math.round(SCALE * (side + 2 * MARGIN)));
  const canvas = element("canvas", { width, height });
  const context = canvas.getContext("2d");
  context.fillStyle = theme.background;
  context.fillRect(0, 0, width, height);
  context.scale(SCALE, SCALE);
  context.translate(MARGIN, MARGIN);
  const cornerOf = (part) => {
    const box = part.getBoundingClientRect();
    return [box.left - whole.left, box.top - whole.top];
  };
  for (const { panel, host } of slots) {
    context.save();
    context.translate(...cornerOf(host.element));
    await panel.picture?.(context);
    context.restore();
  }
  for (const words of area.querySelectorAll(".em-title, .em-readout, .em-note:not(.em-hint), .em-key")) {
    const style = getComputedStyle(words);
    const [left, top] = cornerOf(words);
    const font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    Object.assign(context, { font, fillStyle: style.color, textBaseline: "middle" });
    context.fillText(words.textContent, left, top + words.offsetHeight / 2, words.offsetWidth);
  }
  const address = URL.createObjectURL(await new Promise((resolve) => canvas.toBlob(resolve)));
  element("a", { href: address, download: `${name}.png` }).click();
  URL.revokeObjectURL(address);
}
