// The panels as they stand, painted on one canvas, for a picture or a video's frame.
import { element } from "../dom.js";

const MARGIN = 12;
const CAPTION_HEIGHT = 22;
const OURS = /\.em-|\[data-p|\.js-plotly-plot/;
const CONTROLS = ".em-tools .em-chip, .em-window, .em-reset, .em-tip, .em-ring, .em-cell, .em-prompt, .em-hint, canvas";

const asAddress = (blob) =>
  new Promise((resolve) => Object.assign(new FileReader(), { onload: ({ target }) => resolve(target.result) }).readAsDataURL(blob));

/** An image can fetch nothing, and has a width of its own, so it needs the font itself and the rules that now hold. */
async function stylesFor(theme) {
  const inForce = (rule) => (rule instanceof CSSMediaRule ? (matchMedia(rule.conditionText).matches ? [...rule.cssRules] : []) : [rule]);
  const readable = ({ href }) => !href || href.startsWith("data:") || href.startsWith(`${origin}/`);
  const rules = [...document.styleSheets].filter(readable).flatMap((sheet) => [...sheet.cssRules]).flatMap(inForce);
  const face = rules.find(
    (rule) => rule instanceof CSSFontFaceRule && theme.font.startsWith(rule.style.fontFamily) && rule.style.fontStyle !== "italic",
  );
  const file = face?.style.src.match(/url\("(.*?)"\)/)[1];
  const font = face?.cssText.replace(file, await asAddress(await (await fetch(new URL(file, face.parentStyleSheet.href))).blob()));
  const ours = rules.map((rule) => rule.cssText).filter((text) => OURS.test(text));
  return [font, ...ours, `${CONTROLS} { visibility: hidden } * { scrollbar-width: none !important }`].join("\n");
}

/** Gives a canvas, at `scale` or less if it would not fit in `most` pixels, and `paint(caption)`. */
export async function snapshots(root, theme, scale, most = [Infinity, Infinity]) {
  const area = root.querySelector(".em-area");
  const whole = area.getBoundingClientRect();
  const sides = [whole.width + 2 * MARGIN, whole.height + 2 * MARGIN + CAPTION_HEIGHT];
  scale = Math.min(scale, ...sides.map((side, axis) => most[axis] / side));
  const [width, height] = sides.map((side) => 2 * Math.floor((scale * side) / 2)); // encoders need even sizes
  const canvas = element("canvas", { width, height });
  const context = canvas.getContext("2d", { alpha: false });
  const styles = element("style", {}, await stylesFor(theme));

  // The browser draws a copy of the elements as an image. A copied canvas is blank, and all lie beneath the rest.
  async function paint(caption) {
    for (const strip of area.querySelectorAll(".em-gallery, .em-scrolls")) strip.scrollTo(0, 0);
    const copy = root.cloneNode();
    copy.style.cssText = `${variablesOf(root)};width:${whole.width}px;height:${whole.height}px;padding:${MARGIN}px;box-sizing:content-box`;
    copy.append(styles, area.cloneNode(true), element(".em-transport", { hidden: true }));
    const content = new XMLSerializer().serializeToString(copy);
    const drawing = `<svg xmlns="http://www.w3.org/2000/svg" width="${sides[0]}" height="${sides[1]}">
      <foreignObject width="100%" height="100%">${content}</foreignObject></svg>`;
    const image = element("img", { src: `data:image/svg+xml,${encodeURIComponent(drawing)}` });
    await image.decode();

    const { left, top } = area.getBoundingClientRect();
    const boxOf = (part) => {
      const box = part.getBoundingClientRect();
      return [box.left - left + MARGIN, box.top - top + MARGIN, box.width, box.height];
    };
    context.setTransform(scale, 0, 0, scale, 0, 0);
    context.fillStyle = theme.background;
    context.fillRect(0, 0, ...sides);
    for (const layer of area.querySelectorAll("canvas")) {
      context.save();
      context.beginPath();
      context.rect(...boxOf(layer.closest(".em-body")));
      context.clip();
      context.drawImage(layer, ...boxOf(layer));
      context.restore();
    }
    context.drawImage(image, 0, 0, ...sides);
    Object.assign(context, { fillStyle: theme.text, font: `600 15px ${theme.font}` });
    context.fillText(caption, MARGIN, sides[1] - MARGIN);
  }
  return { canvas, paint };
}

function variablesOf(root) {
  const style = getComputedStyle(root);
  const names = ["text-color", "background-color", "secondary-background-color", "primary-color", "font"];
  return names.map((name) => `--st-${name}:${style.getPropertyValue(`--st-${name}`)}`).join(";");
}
