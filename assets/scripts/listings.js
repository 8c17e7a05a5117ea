// Lets the reader edit and run each listing, and have each exercise marked.

// A browser may refuse storage, and then edits last only as long as the page is open.
const saved = {
  key: (original) => `price-report ${location.pathname} ${original}`,
  get(original) {
    try {
      return JSON.parse(localStorage.getItem(this.key(original))) ?? {};
    } catch {
      return {};
    }
  },
  set(original, state) {
    try {
      localStorage.setItem(this.key(original), JSON.stringify(state));
    } catch {}
  },
};

const listings = [];
const exercises = () => listings.filter((listing) => listing.check);
const score = element("p", { className: "listing-score", role: "status" });
const NOT_RUN = "Your edit, not yet run.";
let running = null;

function showScore() {
  const done = exercises().filter((exercise) => exercise.isRight).length;
  score.textContent = `${done} of ${exercises().length} exercises done`;
  for (const exercise of exercises()) exercise.tick.textContent = exercise.isRight ? `✓ Done. Exercises to go: ${exercises().length - done}` : "";
}

// The loss at each epoch, on an axis of powers of ten.
function lossPlot(points) {
  const logs = points.map(([, log]) => log);
  const [low, high, epochs] = [Math.min(...logs), Math.max(...logs), points.at(-1)[0]];
  const line = points.map(([epoch, log]) => `${(200 * epoch) / epochs},${50 - (48 * (log - low)) / (high - low || 1)}`);
  const [first, last] = [logs[0], logs.at(-1)].map((log) => (10 ** log).toPrecision(3));
  const rises = logs.at(-1) > logs[0];
  const plot = element("div", { className: `listing-losses ${rises ? "rises" : ""}` });
  plot.innerHTML = `<svg viewBox="0 0 200 52" aria-hidden="true"><polyline points="${line.join(" ")}"/></svg>`;
  plot.append(`The loss ${rises ? "rose" : "fell"} from ${first} to ${last} in ${(epochs + 1).toLocaleString("en")} epochs.`);
  return plot;
}

// What stands between backticks is code.
const withCode = (text) => text.split("`").map((piece, at) => (at % 2 ? element("code", {}, piece) : piece));

class Listing {
  constructor(box) {
    this.box = box;
    this.check = box.dataset.check;
    this.isOnMainLine = !this.check && !box.closest(".answer");
    const code = box.querySelector("code");
    this.original = code.textContent;
    this.output = box.querySelector(".cell-output-stdout code") ?? this.addOutput();
    this.printed = this.output.textContent;

    const number = listings.filter((other) => Boolean(other.check) === Boolean(this.check)).length + 1;
    const name = this.check ? `exercise ${number}` : `listing ${number}`;
    this.editor = addEditor(code, `Python code of ${name}`, { onEdit: () => this.edited(), onRun: () => this.run() });
    this.action = this.check ? "Check" : "Run";
    this.button = element("button", { className: "btn btn-primary btn-sm", onclick: () => this.press() }, this.action);
    this.resetButton = element("button", { className: "btn btn-outline-secondary btn-sm", onclick: () => this.resetOrUndo() }, "Reset");
    this.tick = element("span", { className: "listing-tick" });
    this.status = element("span", { className: "listing-status", role: "status" });
    this.notes = element("div", { className: "listing-notes", ariaLive: "polite" });
    this.output.parentElement.ariaLive = "polite";
    box.querySelector("div.sourceCode").after(element("div", { className: "listing-bar" }, this.button, this.resetButton, this.tick, this.status));
    box.append(this.notes);

    this.restore(saved.get(this.original));
    box.classList.add("live");
  }

  addOutput() {
    const output = element("code");
    this.box.append(element("div", { className: "cell-output cell-output-stdout" }, element("pre", {}, output)));
    return output;
  }

  // Listings below start from `lastRun`, the last text that ran to its end. So an endless loop holds up no other.
  get state() {
    return { text: this.editor.text, lastRun: this.lastRun, isRight: this.isRight };
  }

  restore({ text = this.original, lastRun = this.original, isRight = false }) {
    this.editor.text = text;
    Object.assign(this, { lastRun, isRight });
    if (text !== this.original && !this.check) this.status.textContent = NOT_RUN;
  }

  save() {
    saved.set(this.original, this.state);
    showScore();
  }

  edited() {
    if (running !== this) this.status.textContent = this.check ? "" : NOT_RUN;
    this.offerUndo(null);
    this.save();
  }

  offerUndo(state) {
    this.beforeReset = state;
    this.resetButton.textContent = state ? "Undo" : "Reset";
  }

  resetOrUndo() {
    const wanted = this.beforeReset ?? {};
    this.offerUndo(this.editor.text === this.original ? null : this.state);
    this.restore(wanted);
    this.show({ printed: this.lastRun === this.original ? this.printed : "" });
    this.save();
  }

  press() {
    if (running === this) python.stop();
    else this.run();
  }

  async run() {
    if (running) {
      if (running !== this) this.status.textContent = "Another listing is running. Wait for it, or stop it.";
      return;
    }
    running = this;
    this.button.textContent = "Stop";
    this.notes.replaceChildren();
    this.status.textContent = python.worker ? "Running…" : "Starting Python, which takes a few seconds…";
    const above = listings.slice(0, listings.indexOf(this)).filter((listing) => listing.isOnMainLine);
    try {
      const request = { above: above.map((listing) => listing.lastRun), source: this.editor.text, check: this.check ?? "" };
      const results = await python.run(request);
      this.lastRun = request.source;
      [...above, this].forEach((listing, position) => results[position] && listing.show(results[position]));
      this.finished(results[above.length], above.find((listing) => listing.hasFailed));
    } catch (error) {
      this.failed(error);
    }
    this.button.textContent = this.action;
    running = null;
  }

  show({ printed, error, verdict, losses }) {
    this.output.textContent = printed;
    this.hasFailed = Boolean(error);
    this.status.textContent = this.check || this.editor.text === this.lastRun ? "" : NOT_RUN;
    this.notes.replaceChildren();
    if (losses?.length > 1) this.notes.append(lossPlot(losses));
    if (error) this.notes.append(element("pre", { className: "listing-error" }, error));
    if (verdict) {
      // Anything before the verdict is what the reader's own function printed as it was marked.
      const start = Math.max(0, [...verdict.matchAll(/^(Right|Not yet)\./gm)].at(-1)?.index ?? 0);
      this.output.textContent = [printed, verdict.slice(0, start).trimEnd()].filter(Boolean).join("\n");
      const className = `listing-verdict ${verdict.startsWith("Right.", start) ? "right" : ""}`;
      this.notes.append(element("p", { className }, ...withCode(verdict.slice(start))));
    }
  }

  finished({ printed, error }, failedAbove) {
    if (this.check) {
      this.isRight = Boolean(this.notes.querySelector(".right"));
    } else if (!error) {
      this.status.textContent = printed ? "Done." : "Done. It prints nothing.";
    }
    this.save();
    if (failedAbove) {
      const onclick = () => failedAbove.box.scrollIntoView({ block: "center" });
      this.notes.append(element("p", {}, "A listing above has an error. ", element("button", { className: "btn btn-link btn-sm", onclick }, "Show it")));
    }
  }

  failed(error) {
    if (error instanceof Stopped) {
      this.output.textContent = "";
      this.status.textContent = "Stopped. Your text is as you left it.";
    } else if (error instanceof NoRuntime) {
      document.body.classList.add("no-python");
      this.status.textContent = "";
      const line = `To run this code, open this page in the folder that it came in, which has ${setup.runtime}; or use report.ipynb.`;
      this.notes.replaceChildren(element("p", { className: "listing-verdict" }, line));
    } else {
      this.status.textContent = `Python failed, and will start afresh at the next try: ${error.message}`;
    }
  }
}

for (const box of document.querySelectorAll("main .listing")) listings.push(new Listing(box));
exercises()[0]?.box.closest(".exercise").before(score);
showScore();
