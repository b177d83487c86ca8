// Runs jobs in a worker, one at a time, and falls back from WebGPU to the CPU.

import { jobs } from "./jobs.js";

// A worker that has finished a job keeps its module and its device for the next.
let idle;

let adapter;

// "none", "software" or "hardware".
export async function gpuKind() {
  const found = await (adapter ??= navigator.gpu?.requestAdapter().catch(() => null));
  if (!found) return "none";
  return found.info?.isFallbackAdapter ? "software" : "hardware";
}

async function attempt(job, files, settings, onGpu, { signal, onProgress }) {
  const parameters = await jobs[job].call(files, settings, onGpu);
  signal?.throwIfAborted();
  if (idle?.job !== job) idle?.worker.terminate();
  const worker = idle?.job === job ? idle.worker : new Worker("worker.js", { type: "module" });
  idle = undefined;

  const result = { pictures: [], warnings: [], usedGpu: false };
  const ended = new AbortController();
  try {
    await new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(signal.reason), { signal: ended.signal });
      worker.onerror = (event) => event.message || reject(new Error("the page's worker did not load"));
      worker.onmessage = ({ data }) => {
        if (data.stage) onProgress?.(data.stage, data.fraction);
        if (data.warning) result.warnings.push(data.warning);
        if (data.picture) result.pictures.push(data.picture);
        if (data.usesGpu) result.usedGpu = true;
        if (data.isDone) resolve();
        if (data.error) {
          const message = data.isCrash ? `${files[0].name} stopped the job: ${data.error}` : data.error;
          reject(Object.assign(new Error(message), { usedGpu: result.usedGpu }));
        }
      };
      worker.postMessage({ job, parameters });
    });
  } catch (error) {
    // It may still be working, or hold a lost device or a broken heap.
    worker.onmessage = null;
    worker.terminate();
    throw error;
  } finally {
    ended.abort();
  }
  idle = { job, worker };
  return result;
}

// Gives { pictures, warnings, usedGpu }. `control` may have an abort `signal` and an `onProgress` function.
export async function run(job, files, settings, control = {}) {
  const isAuto = settings.backend === "auto";
  const onGpu = isAuto ? (await gpuKind()) === "hardware" : settings.backend === "gpu";
  try {
    return await attempt(job, files, settings, onGpu, control);
  } catch (error) {
    if (!isAuto || !error.usedGpu) throw error;
    const result = await attempt(job, files, settings, false, control);
    result.warnings.push(`WebGPU failed, so the CPU did the work: ${error.message}`);
    return result;
  }
}
