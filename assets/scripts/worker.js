// Python itself, off the page's own thread, so that an endless loop can be stopped.

const bytesOf = (base64) => Uint8Array.fromBase64?.(base64) ?? Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

function unpacked(base64) {
  return new Response(new Blob([bytesOf(base64)]).stream().pipeThrough(new DecompressionStream("gzip")));
}

// A page that was opened from a file may import a module only from a data: address.
async function moduleOf(base64) {
  return import(`data:text/javascript;charset=utf-8,${encodeURIComponent(await unpacked(base64).text())}`);
}

async function start({ runtime, bundle, rows }) {
  // Pyodide fetches its own files. They are all here, so no request leaves the page.
  self.fetch = async (address) => {
    const name = String(address.url ?? address).split("/").pop();
    const type = name.endsWith(".wasm") ? "application/wasm" : "application/octet-stream";
    return new Response(unpacked(runtime[name]).body, { headers: { "Content-Type": type } });
  };
  const numpy = unpacked(runtime["numpy.zip"]).arrayBuffer();
  const [{ loadPyodide }, machine] = await Promise.all([moduleOf(runtime["pyodide.mjs"]), moduleOf(runtime["pyodide.asm.mjs"])]);
  const python = await loadPyodide({ indexURL: "file:///", createPyodideModule: machine.default });
  python.unpackArchive(await numpy, "zip", { extractDir: python.runPython("import site; site.getsitepackages()[0]") });
  python.FS.writeFile("/price-report.zip", bytesOf(bundle));
  if (rows) python.FS.writeFile("features.npz", bytesOf(rows));
  return python.runPython(`
import sys
sys.path.insert(0, "/price-report.zip")
from analysis.tutorial.session import Session
Session().run_json`);
}

let run;
self.onmessage = async ({ data: { files, request } }) => {
  try {
    run ??= await start(files);
    self.postMessage({ results: JSON.parse(run(JSON.stringify(request))) });
  } catch (error) {
    self.postMessage({ failure: String(error).slice(0, 300) });
  }
};
