// Run by `cargo xtask web --test`. Posts a line for each check, and "done" at the end.

import { jobs } from "./jobs.js";
import { run } from "./runner.js";

const report = (line) => fetch("report", { method: "POST", body: line });
const pause = (ms) => new Promise((resume) => setTimeout(resume, ms));
const grid = (width, height, value) => Array.from({ length: width * height }, (_, i) => value(i % width, Math.floor(i / width)));
const only = new URLSearchParams(location.search).get("only") ?? "";

async function check(name, test) {
  if (!name.includes(only)) return;
  await test().then(
    (detail) => report(`ok ${name}${detail ? ` (${detail})` : ""}`),
    (error) => report(`FAILED ${name}: ${error.message}`),
  );
}

function assert(condition, message) {
  if (!condition) throw new Error(message);
}

function frames(tops) {
  const grey = (x, y) => Math.imul(Math.imul(x >> 1, 7919) + (y >> 1) * 104729, (x >> 1) * 31 + (y >> 1) * 2654435) >>> 13;
  const frame = (top) => new Uint8Array(grid(200, 150, (x, y) => grey(x, y + top)));
  return tops.map((top) => new File(["P5 200 150 255\n", frame(top)], `frame${top}.pgm`));
}

function mosaic(width = 150, height = 100) {
  const samples = Uint8Array.from({ length: width * height }, (_, i) => 128 + 100 * Math.cos(((i % width) ** 2 + (i / width) ** 2) / 300));
  return [new File([`P5 ${width} ${height} 255\n`, samples], "mosaic.pgm")];
}

const svg = (name, body) => new File([`<svg xmlns="http://www.w3.org/2000/svg" width="400" height="50">${body}</svg>`], name);

// The pixels over white.
async function pixels(blob) {
  const bitmap = await createImageBitmap(blob);
  const context = Object.assign(new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d"), { fillStyle: "white" });
  context.fillRect(0, 0, bitmap.width, bitmap.height);
  context.drawImage(bitmap, 0, 0);
  return context.getImageData(0, 0, bitmap.width, bitmap.height).data;
}

const isBlank = (rgba) => new Set(new Uint32Array(rgba.buffer)).size === 1;

// `tolerance` is the most that a channel may differ between the backends.
async function compare(job, files, settings, size, tolerance) {
  const twin = await run(job, files, { ...settings, backend: "cpu" });
  const gpu = await run(job, files, { ...settings, backend: "gpu" });
  assert(gpu.usedGpu && !twin.usedGpu, "a job ran on the other backend");
  let worst = 0;
  for (const [index, { label, width, height, blob }] of twin.pictures.entries()) {
    assert(`${[width, height]}` === `${size}`, `${label} is ${width}x${height}`);
    const [expected, found] = [await pixels(blob), await pixels(gpu.pictures[index].blob)];
    assert(!isBlank(expected), `${label} is blank`);
    worst = expected.reduce((worst, value, i) => Math.max(worst, Math.abs(value - found[i])), worst);
  }
  assert(worst <= tolerance, `WebGPU differs from the twin by ${worst}`);
  return `worst difference ${worst}`;
}

// The page in a frame, driven as a user would.
async function openPage() {
  document.querySelector("iframe")?.remove();
  const frame = Object.assign(document.createElement("iframe"), { src: "index.html", width: 390, height: 800 });
  await new Promise((loaded) => (document.body.appendChild(frame).onload = loaded));
  const page = {
    window: frame.contentWindow,
    get: (id) => page.window.document.getElementById(id),
    async until(condition) {
      do await pause(20);
      while (!condition());
    },
    async status() {
      await page.until(() => page.get("working").hidden && page.get("status").textContent !== "Loading…");
      return page.get("status").textContent;
    },
    choose(id, value) {
      Object.assign(page.get(id), { value }).dispatchEvent(new Event("change", { bubbles: true }));
    },
    pick(files) {
      const transfer = new DataTransfer();
      for (const file of files) transfer.items.add(file);
      Object.assign(page.get("files"), { files: transfer.files }).dispatchEvent(new Event("change"));
      return page.status();
    },
    saved: async () => (await fetch(page.get("save").href)).blob(),
  };
  await page.until(() => page.get("status").textContent !== "Loading…");
  page.choose("backend", "cpu");
  return page;
}

await check("page: each job opens on a sample", async () => {
  const page = await openPage();
  const expected = { vector: ["1600x960", 1], align: ["390x1440", 2], demosaic: ["640x400", 1], dilate: ["400x240", 5] };
  for (const [job, [size, views]] of Object.entries(expected)) {
    page.choose("job", job);
    const status = await page.status();
    assert(status.includes(`${size} on the CPU`) && !status.includes("\n"), status);
    assert(page.get("views").children.length === views, `${job} has the views ${page.get("views").textContent}`);
    assert(!isBlank(await pixels(await page.saved())), `${job} saves a blank picture`);
  }
  assert(page.window.document.documentElement.scrollWidth <= 390, "the page is wider than a phone");
});

await check("page: text is drawn, and a file's name stays text", async () => {
  const page = await openPage();
  const status = await page.pick([svg("<img src=x><b>bold.svg", '<text y="40" font-size="40">Words</text>')]);
  assert(status.startsWith("<img src=x><b>bold.svg: 1600x200") && page.get("status").children.length === 0, status);
  assert(!isBlank(await pixels(await page.saved())), "the text is missing");
  assert(page.get("files").value === "", "the same file could not be picked again");
});

await check("page: errors name the file, and speak of the page", async () => {
  const page = await openPage();
  const cases = [
    ["vector", [new File(["<i>"], "broken.svg")], /^broken\.svg: /],
    ["align", frames([0, 90, 900]), /frame90\.pgm and frame900\.pgm do not overlap/],
    ["demosaic", mosaic(), /^mosaic\.pgm: .*Pattern box/],
    ["dilate", [new File(["Pf\n1 1\n-1\n0000"], "lone.pfm")], /^lone\.pfm: the motion is missing/],
  ];
  for (const [job, files, expected] of cases) {
    page.choose("job", job);
    const status = await page.pick(files);
    assert(expected.test(status) && page.get("status").classList.contains("failed") && page.get("result").hidden, status);
  }
});

await check("page: a new choice cancels a long job", async () => {
  const page = await openPage();
  page.choose("job", "demosaic");
  page.choose("method", "best");
  page.choose("cfa", "RGGB");
  page.pick(mosaic(2000, 2000));
  // Were the job on the page's own thread, this stage could never be seen from here.
  await page.until(() => page.get("status").textContent.endsWith("developing…"));
  page.choose("job", "align");
  assert((await page.status()).includes("390x1440"), page.get("status").textContent);
});

await check("page: zoom by button and by key", async () => {
  const page = await openPage();
  await page.status();
  const width = () => page.get("picture").getBoundingClientRect().width * devicePixelRatio;
  assert(width() <= 390 * devicePixelRatio, "the picture does not fit at first");
  page.get("actual").click();
  assert(Math.abs(width() - 1600) < 1 && page.get("viewport").scrollLeft > 0, `100% is ${width()} pixels wide`);
  page.get("viewport").dispatchEvent(new KeyboardEvent("keydown", { key: "-" }));
  assert(page.get("zoom").textContent === "71%", page.get("zoom").textContent);
});

await check("page: a picture too tall for a canvas is saved, and the next job works", async () => {
  const page = await openPage();
  page.choose("job", "align");
  const grey = (x, y) => Math.imul(Math.imul(x + 1, 7919) ^ Math.imul(y + 1, 104729), Math.imul(y + 7, 2654435) + x) >>> 13;
  const tall = (top) => new File(["P5 64 1000 255\n", Uint8Array.from({ length: 64 * 1000 }, (_, i) => grey(i % 64, top + (i >> 6)))], `${top}.pgm`);
  const status = await page.pick(Array.from({ length: 93 }, (_, index) => tall(750 * index)));
  assert(status.includes("64x70000"), status);
  assert(new DataView(await (await page.saved()).arrayBuffer()).getUint32(20) === 70000, "the saved file has another height");
  assert((await page.pick(frames([0, 90]))).includes("200x240") && !page.get("viewport").hidden, "the next job failed");
});

await check("page: after Back, the controls agree with the job", async () => {
  const page = await openPage();
  page.choose("job", "dilate");
  await page.status();
  const frame = document.querySelector("iframe");
  for (const go of [() => page.window.location.assign("sample.svg"), () => page.window.history.back()]) {
    await new Promise((loaded) => ((frame.onload = loaded), go()));
  }
  await page.status();
  assert(page.get("about").textContent === jobs[page.get("job").value].about, "they disagree");
});
document.querySelector("iframe")?.remove();

const XTRANS = "GGRGGBGGBGGRBRGRBGGGBGGRGGRGGBRBGBRG";
await check("WebGPU: vector", async () => compare("vector", await jobs.vector.sample(), { fonts: [], side: 400 }, [400, 240], 2));
await check("WebGPU: dilate and blur", async () => compare("dilate", await jobs.dilate.sample(), { depthKind: "linear" }, [400, 240], 1));
await check("WebGPU: demosaic Bayer", () => compare("demosaic", mosaic(), { cfa: "RGGB", method: "balanced" }, [150, 100], 1));
await check("WebGPU: demosaic X-Trans", () => compare("demosaic", mosaic(), { cfa: XTRANS, method: "edge-aware" }, [150, 100], 1));

async function checks() {
  self.host = { usesGpu() {}, panicked: (text) => report(`FAILED with a panic: ${text}`) };
  const module = await import("./checks.js");
  await module.default();
  return module;
}

await check("WebGPU: align", async () => {
  const inputs = await Promise.all(frames([0, 90, 170]).map(async (file) => ({ bytes: new Uint8Array(await file.arrayBuffer()) })));
  const tops = await (await checks()).placeOnGpu(inputs);
  assert(`${tops}` === "0,90,170", `the frames are at ${tops}`);
});

await check("shaders", async () => {
  const { compileShader } = await checks();
  let shaders = 0;
  for (let line; (line = await compileShader(shaders)); shaders++) await report(line);
  assert(shaders > 0, "no shader was compiled");
});
await report("done");
