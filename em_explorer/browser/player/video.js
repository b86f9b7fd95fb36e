// Recording frames with the browser's own encoder.

export const FRAMES_A_SECOND = 25;
// MP4 comes first, because every slide program plays it.
const TYPES = ["video/mp4;codecs=avc1.640028", "video/mp4;codecs=avc1", "video/webm;codecs=vp8"];
const BITS_A_SECOND = 12_000_000;

const after = (seconds) => new Promise((resolve) => setTimeout(resolve, 1000 * seconds));

/** The encoder goes by the wall's clock, so it is paused while a frame is painted, however long that takes. */
export class Recorder {
  constructor(canvas) {
    const mimeType = TYPES.find((type) => MediaRecorder.isTypeSupported(type));
    this.extension = mimeType.match(/\/(\w+)/)[1];
    this.film = canvas.cloneNode().getContext("2d", { alpha: false });
    this.canvas = canvas;
    this.encoder = new MediaRecorder(this.film.canvas.captureStream(), { mimeType, videoBitsPerSecond: BITS_A_SECOND });
    this.file = new Promise((resolve) => (this.encoder.ondataavailable = ({ data }) => resolve(data)));
    this.encoder.start();
    this.encoder.pause();
  }

  /** Add what is now on the canvas. */
  async add() {
    await new Promise(requestAnimationFrame); // a hidden tab waits here, and not with the encoder running
    this.encoder.resume();
    this.film.drawImage(this.canvas, 0, 0);
    await after(1 / FRAMES_A_SECOND);
    this.encoder.pause();
  }

  finish() {
    this.encoder.stop();
    return this.file;
  }
}
