// The page's end of the worker. Python loads when it is first wanted, and again after a stop.
const PATIENCE = 90_000; // milliseconds of loading with no sign of progress

let worker;
let loaded;
let pending; // the call in hand
let watchdog;

export class Stopped extends Error {}

/** Ending the worker is the one way to interrupt Python that every static host allows. */
export function stop(reason = new Stopped()) {
  worker?.terminate();
  worker = undefined;
  clearTimeout(watchdog);
  pending?.reject(reason);
  pending = undefined;
}

function progress(share) {
  loaded = share;
  clearTimeout(watchdog);
  if (share < 1) watchdog = setTimeout(() => stop(new Error("its download stalled")), PATIENCE);
  pending?.onProgress(share);
}

/** Start loading, if that has not begun. A reader who opens an editor will soon want Python. */
export function warmUp() {
  if (worker) return;
  const own = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  worker = own;
  own.onerror = (event) => stop(new Error(event.message ?? "it did not load"));
  own.onmessage = ({ data }) => {
    if (own !== worker) return; // sent before a stop
    if ("progress" in data) progress(data.progress);
    else if ("output" in data) pending.onOutput?.(data.output);
    else if ("failure" in data) stop(new Error(data.failure));
    else pending.resolve(data.result);
  };
  const archives = book.assets.archives.map((address) => new URL(address, book.root).href);
  own.postMessage({ load: { folder: book.vendor("pyodide"), archives } });
  progress(0);
}

/** Call a function of autograder/book/in_browser.py. Make only one call at a time. */
export function call(name, args, onProgress, onOutput) {
  return new Promise((resolve, reject) => {
    pending = { resolve, reject, onProgress, onOutput };
    warmUp();
    onProgress(loaded);
    worker.postMessage({ name, args });
  });
}
