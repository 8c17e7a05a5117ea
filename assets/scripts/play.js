// Draws the frames that analysis/tutorial/play has worked out. It computes nothing about the data.
const LETTER_WIDTH = 8;
const SWATCHES = { dots: "M10 5h0", point: "M10 5h0", rings: "M7.5 5a2.5 2.5 0 0 0 5 0a2.5 2.5 0 0 0-5 0" };

function addMark(parent, mark, path = mark.path) {
  const element = add(parent, "path", { d: path, class: `play-${mark.kind}` });
  if (mark.colour) element.style.setProperty("--colour", mark.colour);
}

// Returns a function that shows one frame's marks on the panel.
function addPanel(parent, panel, [width, height], margin) {
  const box = add(parent, "div", { class: "play-panel" });
  add(box, "b", {}, panel.title);
  add(box, "div", {}, `↑\u00a0${panel.yLabel}`);
  const picture = add(box, "svg", {
    viewBox: `${-margin} -8 ${margin + width + 12} ${height + 28}`,
    role: "img",
    "aria-label": `${panel.title}: ${panel.yLabel} against ${panel.xLabel}`,
  });
  add(box, "div", { class: "play-x-label" }, `${panel.xLabel}\u00a0→`);
  const legend = add(box, "div", { class: "play-legend" });

  add(picture, "path", { d: `M0 0V${height}H${width}`, class: "play-axis" });
  for (const [x, text] of panel.xTicks) add(picture, "text", { x, y: height + 16, "text-anchor": "middle" }, text);
  for (const [y, text] of panel.yTicks) add(picture, "text", { x: -5, y: y + 4, "text-anchor": "end" }, text);
  const plot = add(picture, "svg", { width, height, style: "overflow: hidden" });

  return (marks) => {
    plot.replaceChildren();
    legend.replaceChildren();
    for (const mark of [...panel.backdrop, ...marks]) {
      addMark(plot, mark);
      if (!mark.label) continue;
      const entry = add(legend, "span");
      addMark(add(entry, "svg", { "aria-hidden": true }), mark, SWATCHES[mark.kind] ?? "M2 5H18");
      entry.append(mark.label);
    }
  };
}

function start(figure) {
  const scene = dataOf(figure);
  const part = (selector) => figure.querySelector(selector);
  const [slider, button] = [part("input"), part('[name="step"]')];
  const letters = scene.panels.flatMap((panel) => panel.yTicks.map(([, text]) => text.length));
  const margin = 8 + LETTER_WIDTH * Math.max(...letters);
  const panels = scene.panels.map((panel) => addPanel(part(".play-panels"), panel, scene.size, margin));
  let frame;

  function show(index) {
    frame = scene.frames[index];
    panels.forEach((draw, at) => draw(frame.marks[at]));
    slider.value = frame.stop;
    slider.setAttribute("aria-valuetext", frame.setting);
    // A button that is truly disabled would drop the keyboard's focus.
    button.setAttribute("aria-disabled", frame.afterStep === null);
    part(".play-setting").textContent = frame.setting;
    part(".play-readout").textContent = frame.readout;
  }

  part(".play-name").textContent = scene.slider;
  slider.max = Math.max(...scene.frames.map(({ stop }) => stop));
  slider.addEventListener("input", () => show(slider.valueAsNumber));
  undoSwipes(slider, () => scene.frames.indexOf(frame), show);
  part('[name="reset"]').addEventListener("click", () => show(scene.start));
  button.textContent = scene.button;
  button.addEventListener("click", () => {
    if (frame.afterStep !== null) show(frame.afterStep);
  });
  if (!scene.button) button.remove();
  show(scene.start);
  figure.hidden = false;
}

document.querySelectorAll(".play-frames[hidden]").forEach(start);
