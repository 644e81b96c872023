// Runs Python away from the page, so that a slow cell cannot freeze it.
const BYTES = 4.1e6; // roughly, of the archives. It only scales the progress bar.

const OWN_FILES = ["pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json"];

let received = 0;

async function download(address, method = "GET") {
  const name = address.split("/").pop();
  const counter = new TransformStream({
    transform(chunk, controller) {
      received += chunk.length;
      postMessage({ progress: Math.min(received / BYTES, 1) * 0.7 });
      controller.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(address, { method });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return await new Response(response.body?.pipeThrough(counter)).arrayBuffer();
  } catch (error) {
    throw new Error(`${name} did not download (${error.message})`);
  }
}

async function load({ folder, archives }) {
  const start = async () =>
    (await import(`${folder}pyodide.mjs`)).loadPyodide({ indexURL: folder });
  // Pyodide waits for ever if one of its own files is missing, so ask after each of them.
  const own = OWN_FILES.map((name) => download(folder + name, "HEAD"));
  const [pyodide, zips] = await Promise.all([
    start(),
    Promise.all(archives.map((address) => download(address))),
    ...own,
  ]);
  postMessage({ progress: 0.8 });
  for (const zip of zips) pyodide.unpackArchive(zip, "zip");
  const python = pyodide.pyimport("in_browser");
  python.post = (text) => postMessage({ output: JSON.parse(text) });
  return python;
}

let loading;

self.onmessage = async ({ data }) => {
  try {
    if (data.load) {
      loading = load(data.load);
      await loading;
      postMessage({ progress: 1 });
    } else {
      postMessage({ result: JSON.parse((await loading).respond(JSON.stringify(data))) });
    }
  } catch (error) {
    postMessage({ failure: error.message ?? String(error) });
  }
};
