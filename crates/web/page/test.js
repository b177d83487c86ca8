// Run by `cargo xtask web --test`. Posts a line for each check, and "done" at the end.

import init, { Backend } from "./twinpass_web.js";
import { jobs } from "./jobs.js";

const report = (line) => fetch("report", { method: "POST", body: line });
const grid = (width, height, value) => Array.from({ length: width * height }, (_, i) => value(i % width, Math.floor(i / width)));

async function check(name, test) {
  await test().then(
    (detail) => report(`ok ${name}${detail ? ` (${detail})` : ""}`),
    (error) => report(`FAILED ${name}: ${error.message}`),
  );
}

function assert(condition, message) {
  if (!condition) throw new Error(message);
}

function frames() {
  const grey = (x, y) => Math.imul(Math.imul(x >> 1, 7919) + (y >> 1) * 104729, (x >> 1) * 31 + (y >> 1) * 2654435) >>> 13;
  const frame = (top) => new Uint8Array(grid(200, 150, (x, y) => grey(x, y + top)));
  return [0, 90, 170].map((top) => new File(["P5 200 150 255\n", frame(top)], `frame${top}.pgm`));
}

function mosaic() {
  const samples = grid(150, 100, (x, y) => 128 + 100 * Math.cos((x * x + y * y) / 300));
  return [new File(["P5 150 100 255\n", new Uint8Array(samples)], "mosaic.pgm")];
}

function drawing(name = "drawing.svg") {
  const text = `<svg xmlns="http://www.w3.org/2000/svg" width="400" height="50">
    <linearGradient id="g"><stop stop-color="gold"/><stop offset="1" stop-color="teal"/></linearGradient>
    <clipPath id="c"><ellipse cx="200" cy="25" rx="180" ry="22"/></clipPath>
    <rect width="400" height="50" fill="white"/>
    <g clip-path="url(#c)" opacity=".8"><rect width="400" height="50" fill="url(#g)"/>
    <path d="M0 0Q200 90 400 0" fill="none" stroke="red" stroke-width="5" stroke-dasharray="9 4"/></g></svg>`;
  return [new File([text], name)];
}

function flow() {
  const near = (x, y) => Math.hypot(x - 40, y - 30) < 15;
  const depth = new Float32Array(grid(90, 61, (x, y) => (near(x, y) ? 2 : 10)));
  const motion = new Float32Array(grid(90, 61, (x, y) => (near(x, y) ? [3, 1] : [-1, 0])).flat());
  return [new File(["Pf\n90 61\n-1\n", depth], "depth.pfm"), new File(["PIEH", new Int32Array([90, 61]), motion], "motion.flo")];
}

const XTRANS = "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG";
// Name, job, files, settings, size, and the most that a channel may differ between the backends.
const CASES = [
  ["align", "align", frames(), {}, [200, 320], 0],
  ["dilate", "dilate", flow(), {}, [180, 61], 0],
  ["vector", "vector", drawing(), {}, [1600, 200], 2],
  ["demosaic Bayer", "demosaic", mosaic(), { cfa: "RGGB", method: "balanced" }, [150, 100], 1],
  ["demosaic X-Trans", "demosaic", mosaic(), { cfa: XTRANS, method: "edge-aware" }, [150, 100], 1],
];

async function compare(gpu, [, job, files, settings, size, tolerance]) {
  const pictures = [];
  for (const backend of [Backend.cpu(), gpu]) {
    const { width, height, rgba } = await jobs[job].run(backend, files, settings);
    assert(`${[width, height]}` === `${size}`, `the picture is ${width}x${height}`);
    assert(new Set(new Uint32Array(rgba.buffer)).size > 1, "the picture is blank");
    pictures.push(rgba);
  }
  const worst = pictures[0].reduce((worst, value, i) => Math.max(worst, Math.abs(value - pictures[1][i])), 0);
  assert(worst <= tolerance, `WebGPU differs from the twin by ${worst}`);
  return `worst difference ${worst}`;
}

async function dropOnPage() {
  const frame = document.body.appendChild(Object.assign(document.createElement("iframe"), { src: "index.html" }));
  await new Promise((loaded) => (frame.onload = loaded));
  const page = frame.contentDocument;
  const status = page.getElementById("status");
  const markup = "<img src=x><b>bold.svg";
  for (const [[file], failed] of [[drawing(markup), false], [[new File(["<i>"], `${markup}z`)], true]]) {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(file);
    page.dispatchEvent(new DragEvent("drop", { dataTransfer }));
    while (!status.textContent.startsWith(`${file.name}: `) || status.textContent.endsWith("working…")) {
      await new Promise((resume) => setTimeout(resume, 50));
    }
    assert(status.children.length === 0, "a file name became markup");
    assert(status.classList.contains("failed") === failed, status.textContent);
    assert(page.getElementById("picture").hidden === failed, "the picture does not follow the result");
  }
}

await check("WebGPU", async () => {
  await init();
  const gpu = await Backend.gpu();
  for (const each of CASES) await check(each[0], () => compare(gpu, each));
  await check("the page shows a dropped file, and its name as text", dropOnPage);
  let shaders = 0;
  for (let line; (line = await gpu.compileShader(shaders)); shaders++) await report(line);
  assert(shaders > 0, "no shader was compiled");
});
await report("done");
