// The page's controls. File names and messages only ever go into `textContent`.

import { isFont, jobs } from "./jobs.js";
import { gpuKind, run } from "./runner.js";
import { show } from "./viewer.js";

const element = (id) => document.getElementById(id);

// A choice must stand this long before it runs, so that arrowing through a list runs only the last.
const SETTLE_MS = 250;

// The user's files for each job. A job that has none runs on its sample.
const chosen = {};
const fonts = [];
let running;

function say(text, failed = false) {
  element("status").textContent = text;
  element("status").classList.toggle("failed", failed);
}

function settings() {
  const [backend, method, cfa, depthKind] = ["backend", "method", "cfa", "depthKind"].map((id) => element(id).value.trim());
  return { backend, method, cfa, depthKind, fonts, side: element("side").valueAsNumber, unordered: element("unordered").checked };
}

function showControls(job) {
  element("about").textContent = jobs[job].about;
  element("hint").textContent = jobs[job].hint;
  element("sample").hidden = !chosen[job];
  for (const label of document.querySelectorAll("[data-jobs]")) label.hidden = !label.dataset.jobs.includes(job);
  // The sample has its own pattern and kind of depth.
  for (const id of Object.keys(jobs[job].sampleSettings ?? {})) element(id).disabled = !chosen[job];
  element("side").disabled = job !== "vector";
}

async function work(job, signal) {
  const files = chosen[job] ?? (await jobs[job].sample());
  const names = files.length > 3 ? `${files.length} files` : files.map((file) => file.name).join(", ");
  const subject = chosen[job] ? names : `The sample (${names})`;
  const started = performance.now();
  const seconds = () => (performance.now() - started) / 1000;
  const clock = setInterval(() => (element("elapsed").textContent = `${seconds().toFixed(0)} s`), 1000);
  const onProgress = (stage, fraction) => {
    say(`${subject}: ${stage.toLowerCase()}…`);
    if (fraction === undefined) element("progress").removeAttribute("value");
    else element("progress").value = fraction;
  };
  const options = { ...settings(), ...(chosen[job] ? {} : jobs[job].sampleSettings) };
  const { pictures, warnings, usedGpu } = await run(job, files, options, { signal, onProgress }).finally(() => clearInterval(clock));
  const backend = usedGpu ? `WebGPU${(await gpuKind()) === "software" ? " (a software driver)" : ""}` : "the CPU";
  signal.throwIfAborted();
  const [{ width, height }] = pictures;
  say([`${subject}: ${width}x${height} on ${backend}, in ${seconds().toFixed(2)} s with loading.`, ...warnings].join("\n"));
  show(pictures, files[0].name.replace(/\.[^.]*$/, ""));
}

// Cancels the job that is running, and runs the one that the controls describe.
async function update(delay = 0) {
  running?.abort();
  const { signal } = (running = new AbortController());
  const job = element("job").value;
  showControls(job);
  element("elapsed").textContent = "";
  element("working").hidden = false;
  say("Starting…");
  await new Promise((resume) => setTimeout(resume, delay));
  try {
    signal.throwIfAborted();
    if (!element("controls").checkValidity()) throw new Error(`The longer side must be from 1 to ${element("side").max} pixels.`);
    await work(job, signal);
  } catch (error) {
    if (signal.aborted) return;
    say(error.message, true);
    show([]);
  }
  element("working").hidden = true;
}

function take(files) {
  if (files.length === 0) return;
  const job = element("job").value;
  const others = job === "vector" ? files.filter((file) => !isFont(file)) : files;
  fonts.push(...files.filter((file) => !others.includes(file)));
  if (others.length > 0) chosen[job] = others;
  update();
}

element("controls").onsubmit = (event) => event.preventDefault();
element("controls").onchange = (event) => {
  if (event.target === element("job")) show([]);
  update(SETTLE_MS);
};
element("choose").onclick = () => element("files").click();
element("files").onchange = ({ target }) => {
  take([...target.files]);
  // Otherwise the same file could not be picked again.
  target.value = "";
};
element("sample").onclick = () => {
  delete chosen[element("job").value];
  update();
};
element("cancel").onclick = () => {
  running.abort();
  element("working").hidden = true;
  say("Cancelled.");
  show([]);
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  event.preventDefault();
  take([...event.dataTransfer.files]);
};

gpuKind().then((kind) => {
  if (kind !== "none") return;
  Object.assign(element("backend").querySelector("[value=gpu]"), { disabled: true, textContent: "WebGPU (not in this browser)" });
});
// A browser restores the controls of a page that it comes back to after this script has run, and before this event.
window.onpageshow = (event) => event.persisted || update();
