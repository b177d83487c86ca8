// What each job takes. `call` turns File objects and the controls' values into the arguments of the job's module.

import * as samples from "./samples.js";

const names = (files) => files.map((file) => file.name).join(", ");

export const isFont = (file) => /\.(ttf|otf|ttc|woff2?)$/i.test(file.name);

function only(files, kind) {
  if (files.length !== 1) throw new Error(`${names(files)}: give one ${kind} at a time`);
  return files[0];
}

// Which file is which, by its name or, for a PFM, by whether it has one channel.
async function passes(files) {
  if (files.length === 1 && /\.exr$/i.test(files[0].name)) return [files[0], undefined, undefined];
  const left = [...files];
  const take = (wanted) => (left.some(wanted) ? left.splice(left.findIndex(wanted), 1)[0] : undefined);
  const heads = new Map(await Promise.all(files.map(async (file) => [file, await file.slice(0, 2).text()])));
  let depth = take((file) => heads.get(file) === "Pf" || /\.dpt$/i.test(file.name));
  const motion = take((file) => /\.flo$/i.test(file.name)) ?? take((file) => /motion|flow|vec/i.test(file.name));
  depth ??= take((file) => /depth/i.test(file.name));
  if (!motion) throw new Error(`${names(files)}: the motion is missing; give a .flo file, or one with "motion" in its name, too`);
  if (!depth) throw new Error(`${names(files)}: the depth is missing; give a .pfm file, or one with "depth" in its name, too`);
  return [motion, depth, left.length ? only(left, "colour file") : undefined];
}

export const jobs = {
  vector: {
    about: "Draws an SVG as a browser would, with its text, gradients, masks and filters.",
    hint: "Drop an SVG or SVGZ file here, and any fonts that it needs.",
    sample: samples.drawing,
    call: (files, { fonts, side }, onGpu) => [only(files, "SVG file"), fonts, side, onGpu],
  },
  align: {
    about: "Joins overlapping screenshots into one long page, and draws fixed bars and buttons only once.",
    hint: "Drop screenshots here, or an animated GIF, PNG or WebP. They are taken in the order of their names.",
    sample: samples.screenshots,
    call: (files, { unordered }) => [files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true })), unordered],
  },
  demosaic: {
    about: "Makes a colour picture from a sensor that measures one colour at each pixel. Compare the methods on fine lines at 100%.",
    hint: "Drop a camera raw file here, or a one-channel picture with its pattern.",
    sample: samples.mosaic,
    sampleSettings: { cfa: "RGGB" },
    call: (files, { cfa, method }, onGpu) => [only(files, "raw file"), cfa, method, onGpu],
  },
  dilate: {
    about: "Gives the pixels beside an object's edge that object's motion, for TAA, and blurs the frame along the motion. In the motion views, hue is direction and white is still.",
    hint: "Drop a Blender multilayer EXR here, or a .flo file with a .pfm file of depth, and perhaps one of colour.",
    sample: samples.frame,
    sampleSettings: { depthKind: "linear" },
    call: async (files, { depthKind }, onGpu) => [...(await passes(files)), depthKind, onGpu],
  },
};
