// Runs one job's module away from the page, which ends this worker to cancel it.

let panic;

// The module calls these. See src/host.rs.
self.host = {
  progress: (stage, fraction) => postMessage({ stage, fraction }),
  warn: (warning) => postMessage({ warning }),
  picture: (label, width, height, png) => postMessage({ picture: { label, width, height, blob: new Blob([png], { type: "image/png" }) } }),
  usesGpu: () => postMessage({ usesGpu: true }),
  panicked: (text) => (panic = text),
};

// Replaces each File among the arguments with its name and bytes.
async function load(value) {
  if (Array.isArray(value)) return Promise.all(value.map(load));
  if (!(value instanceof File)) return value;
  const bytes = await value.arrayBuffer().catch(() => {
    throw new Error(`${value.name} cannot be read: it may be a folder, or have changed since it was chosen`);
  });
  return { name: value.name, bytes: new Uint8Array(bytes) };
}

const crash = (fault) => postMessage({ error: panic ?? `${fault.message ?? fault.reason}; it may have run out of memory`, isCrash: true });

// A fault inside an asynchronous job surfaces here, and its promise never settles.
for (const type of ["error", "unhandledrejection"]) self.addEventListener(type, crash);

self.onmessage = async ({ data: { job, parameters } }) => {
  try {
    host.progress("Loading");
    const module = await import(`./${job}.js`);
    await module.default();
    await module[job](...(await load(parameters)));
    postMessage({ isDone: true });
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) crash(error);
    else postMessage({ error: error.message });
  }
};
