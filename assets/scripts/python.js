// Starts Python at the first Run. `setup` comes from the render: see analysis/files/classroom.py.

class NoRuntime extends Error {}
class Stopped extends Error {}

// A page that was opened from a file cannot fetch a neighbour, but can load one as a script.
function loadNeighbour(name) {
  return new Promise((done) => {
    document.head.append(Object.assign(document.createElement("script"), { src: name, onload: done, onerror: done }));
  });
}

const python = {
  worker: null,
  stop() {},

  // Resolves to what Session.run returns, in analysis/tutorial/session.py.
  run(request) {
    return new Promise(async (resolve, reject) => {
      let isOver = false;
      const end = (error) => {
        isOver = true;
        this.worker?.terminate();
        this.worker = null;
        reject(error);
      };
      this.stop = () => end(new Stopped());
      let files;
      if (!this.worker) {
        if (!globalThis.priceReportRuntime) await Promise.all([setup.runtime, setup.rows].filter(Boolean).map(loadNeighbour));
        if (isOver) return;
        if (!globalThis.priceReportRuntime) return end(new NoRuntime());
        files = { runtime: priceReportRuntime, bundle: setup.bundle, rows: globalThis.priceReportRows };
        this.worker = new Worker(`data:text/javascript;charset=utf-8,${encodeURIComponent(setup.worker)}`, { type: "module" });
      }
      this.worker.onmessage = ({ data }) => (data.failure ? end(new Error(data.failure)) : resolve(data.results));
      this.worker.onerror = (event) => end(new Error(event.message ?? "this browser could not start it"));
      this.worker.postMessage({ files, request });
    });
  },
};
