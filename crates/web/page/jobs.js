// What each job takes, and how it is called. `files` are File objects.

const SVG_SIDE = 1600;

const bytes = async (file) => new Uint8Array(await file.arrayBuffer());

function only(files) {
  if (files.length !== 1) throw new Error(`this job takes one file, not ${files.length}`);
  return bytes(files[0]);
}

export const jobs = {
  align: {
    hint: "Drop overlapping screenshots here. They are taken in the order of their names.",
    async run(backend, files) {
      const sorted = files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
      return backend.align(await Promise.all(sorted.map(bytes)));
    },
  },
  demosaic: {
    hint: "Drop a camera raw file here, or a one-channel picture with its pattern.",
    run: async (backend, files, { cfa, method }) => backend.demosaic(await only(files), cfa, method),
  },
  vector: {
    hint: "Drop an SVG or SVGZ file here.",
    run: async (backend, files) => backend.vector(await only(files), SVG_SIDE),
  },
  dilate: {
    hint: "Drop a Blender multilayer EXR here, or a .flo file with a .pfm file of linear depth.",
    async run(backend, files) {
      const depth = files.find((file) => /\.pfm$/i.test(file.name));
      const motion = await only(files.filter((file) => file !== depth));
      return backend.dilate(motion, depth && (await bytes(depth)));
    },
  },
};
