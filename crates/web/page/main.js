// The page's controls. File names and messages only ever go into `textContent`.

import init, { Backend } from "./twinpass_web.js";
import { jobs } from "./jobs.js";

const element = (id) => document.getElementById(id);
const backends = {};
let files = [];
let queue = start();

function say(text, failed = false) {
  element("status").textContent = text;
  element("status").classList.toggle("failed", failed);
}

async function start() {
  await init();
  backends.cpu = Backend.cpu();
  try {
    if (!navigator.gpu) throw new Error("this browser does not offer it");
    backends.gpu = await Backend.gpu();
    say("Ready.");
  } catch (error) {
    element("backend").value = "cpu";
    element("backend").options[0].disabled = true;
    say(`Ready, on the CPU twins. No WebGPU: ${error.message}`);
  }
}

function showJob() {
  const job = element("job").value;
  element("hint").textContent = jobs[job].hint;
  for (const label of document.querySelectorAll("[data-job]")) label.hidden = label.dataset.job !== job;
}

function draw({ width, height, rgba }) {
  const canvas = Object.assign(element("picture"), { width, height });
  const context = canvas.getContext("2d");
  context.putImageData(new ImageData(new Uint8ClampedArray(rgba.buffer), width, height), 0, 0);
  if (context.isContextLost?.()) throw new Error(`${width}x${height} is too large for this browser to show`);
  canvas.hidden = false;
}

async function run() {
  if (files.length === 0) return;
  const names = files.map((file) => file.name).join(", ");
  const [backend] = element("backend").selectedOptions;
  const settings = { cfa: element("cfa").value.trim(), method: element("method").value };
  element("picture").hidden = true;
  say(`${names}: working…`);
  try {
    const started = performance.now();
    const picture = await jobs[element("job").value].run(backends[backend.value], files, settings);
    const time = (performance.now() - started).toFixed(0);
    const summary = `${names}: ${picture.width}x${picture.height} in ${time} ms on ${backend.text}, decoding included.`;
    say([summary, ...picture.warnings].join("\n"));
    draw(picture);
    picture.free();
  } catch (error) {
    say(`${names}: ${error.message}`, true);
  }
}

// One job at a time, so that a slow one cannot draw over a later one.
function schedule(chosen) {
  files = [...chosen];
  queue = queue.then(run);
}

queue.catch((error) => say(`The module did not load: ${error.message}`, true));
showJob();
element("controls").addEventListener("change", (event) => {
  showJob();
  schedule(event.target === element("job") ? [] : files);
});
element("files").addEventListener("change", (event) => schedule(event.target.files));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  schedule(event.dataTransfer.files);
});
