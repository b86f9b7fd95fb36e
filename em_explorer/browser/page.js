// Starts the player in a file of its own, which em_explorer/pictures/page.py writes.
import { mount } from "./mount.js";

const envelope = JSON.parse(document.getElementById("envelope").textContent);
const packed = await fetch(envelope.plotly);
const library = await new Response(packed.body.pipeThrough(new DecompressionStream("gzip"))).blob();
mount({ parentElement: document.querySelector("main"), data: { ...envelope, plotly: URL.createObjectURL(library) } });
