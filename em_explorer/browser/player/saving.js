// The Save dialog: the player as a picture, a video or a web page.
import { element, sharply } from "../dom.js";
import { snapshots } from "./snapshot.js";
import { FRAMES_A_SECOND, Recorder } from "./video.js";

const FULL_HD = [1920, 1080];
const LONGEST_SECONDS = 60;
const SECONDS_ON_EACH_END = 1;

function download(blob, name) {
  const address = URL.createObjectURL(blob);
  element("a", { href: address, download: name }).click();
  URL.revokeObjectURL(address);
}

export function offerToSave(stage) {
  const { clock, root } = stage;
  clock.seek(clock.position);
  const positions = clock.positions(1 / FRAMES_A_SECOND, LONGEST_SECONDS * FRAMES_A_SECOND);
  const seconds = Math.round(positions.length / FRAMES_A_SECOND) + 2 * SECONDS_ON_EACH_END;
  const status = element("span", { role: "status" });
  const bar = element("progress", { hidden: true, value: 0, "aria-label": "Recording" });
  const choice = (name, words, save, classes = "") => {
    const onclick = async () => {
      choices.disabled = true;
      try {
        await save();
        dialog.close();
      } catch (error) {
        status.textContent = `This browser could not make the file: ${error.message}`;
        choices.disabled = false;
      }
    };
    return element(`button.em-choice${classes}`, { type: "button", onclick }, element("b", {}, name), words);
  };
  const report = (share) => {
    Object.assign(bar, { hidden: false, value: share });
    return dialog.open;
  };
  const choices = element(
    "fieldset",
    {},
    choice("Picture", "This moment, as a PNG.", () => savePicture(stage)),
    choice("Video", `For slides: ${seconds} seconds, at the speed now set.`, () => saveVideo(stage, positions, report)),
    choice(
      "Web page",
      "One HTML file with this player, which needs no network. It holds the points drawn, so share it as you would the data.",
      // Python writes the page, behind a download button that widgets/player.py hides beside the player.
      () => document.querySelector(`.st-key-web-page-${stage.key} button`).click(),
      ".em-live",
    ),
  );
  const cancel = element("button.em-chip", { type: "button", onclick: () => dialog.close() }, "Cancel");
  const look = { "aria-label": "Save", closedBy: "any", onclose: () => dialog.remove() };
  const dialog = element("dialog.em-saving", look, choices, element("footer", {}, status, bar, cancel));
  root.append(dialog);
  dialog.showModal();
}

function savePicture(stage) {
  return sharply(async () => {
    stage.load();
    const { canvas, paint } = await snapshots(stage.root, stage.theme, 2);
    await paint(stage.transport.caption);
    download(await new Promise((resolve) => canvas.toBlob(resolve)), `em-iteration-${stage.clock.moment.iteration}.png`);
  });
}

/** `report(share)` answers whether to go on. */
function saveVideo(stage, positions, report) {
  return sharply(async () => {
    const { clock } = stage;
    const { position: before } = clock;
    stage.load();
    const { canvas, paint } = await snapshots(stage.root, stage.theme, 2, FULL_HD);
    const recorder = new Recorder(canvas);
    const held = (position) => Array(SECONDS_ON_EACH_END * FRAMES_A_SECOND).fill(position);
    const frames = [...held(0), ...positions, ...held(clock.last)];
    let done = 0;
    for (; done < frames.length && report(done / frames.length); done++) {
      if (frames[done] !== frames[done - 1]) {
        clock.show(frames[done]);
        await paint(stage.transport.caption);
      }
      await recorder.add();
    }
    const file = await recorder.finish();
    clock.seek(before);
    if (done === frames.length) download(file, `em-animation.${recorder.extension}`);
  });
}
