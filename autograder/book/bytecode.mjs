// Compiles the modules that Python imports as it starts, with the browser's own Python.
// Usage: node bytecode.mjs PYODIDE_FOLDER NUMPY_WHEEL OUT_FOLDER
import { readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, wheel, out] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(join(folder, "pyodide.mjs")));
const pyodide = await loadPyodide({ indexURL: folder });
const read = (path) => new Uint8Array(readFileSync(path));
pyodide.unpackArchive(read(wheel), "zip");

const recompile = pyodide.runPython(`
import base64, dataclasses, gzip, json, numpy, numpy.random, pathlib, symtable, sys, traceback

used = {getattr(module, "__file__", None) or "" for module in sys.modules.values()}

import py_compile, zipfile

def recompile():
    """Replace each source that was imported by its bytecode, which Python finds in its place."""
    with zipfile.ZipFile("/old") as old, zipfile.ZipFile("/new", "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            endings = (".zip/" + name, "/pyodide/" + name)
            path = next((path for path in used if path.endswith(endings)), "")
            if path.endswith(".py"):
                pathlib.Path("/source").write_bytes(old.read(name))
                new.write(py_compile.compile("/source", "/compiled", path, doraise=True), name + "c")
            else:
                new.writestr(name, old.read(name))

recompile
`);
for (const archive of [join(folder, "python_stdlib.zip"), wheel]) {
  pyodide.FS.writeFile("/old", read(archive));
  recompile();
  writeFileSync(join(out, basename(archive)), pyodide.FS.readFile("/new"));
}
