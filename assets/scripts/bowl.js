// The bowl of three rows, over the weight and the intercept. Its settings are too many to work out
// beforehand, so this script takes the steps itself. analysis/tutorial/play/bowl.py sets it up.
const SIDE = 340; // of the bowl's square, in drawing units
const ROWS_SIZE = [260, 170];
const MORPH_MS = 700; // long enough for the eye to follow the change of shape
const KEY_STEP = 0.25;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const FAR = 1e7; // in drawing units; a browser drops a path whose numbers are much larger
const ROUNDING = 1e-9;

const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;
const clamp = (value, reach) => Math.max(-reach, Math.min(reach, value));

function written(value) {
  const rounded = Math.abs(value) < ROUNDING ? 0 : Number(value.toPrecision(3));
  return rounded.toLocaleString("en-GB", { maximumSignificantDigits: 3 }).replace("-", "−");
}

// The mathematics. A point is [w, b].

function measure(x, y) {
  const [xMean, yMean, squares] = [mean(x), mean(y), mean(x.map((value) => value ** 2))];
  const variance = squares - xMean ** 2;
  const w = mean(x.map((value, i) => (value - xMean) * y[i])) / variance;
  // H has the rows (squares, xMean) and (xMean, 1). Its eigenvalues multiply to the variance.
  const steep = (squares + 1) / 2 + Math.hypot((squares - 1) / 2, xMean);
  const isRound = steep - variance / steep < ROUNDING;
  const angle = isRound ? 0 : Math.atan2(2 * xMean, squares - 1) / 2; // of the steep axis
  return { bottom: [w, yMean - w * xMean], steep, flat: variance / steep, angle, isRound };
}

function descend(x, y, [w, b], rate, epochs) {
  const path = [[w, b]];
  while (path.length <= epochs) {
    const errors = x.map((value, i) => w * value + b - y[i]);
    w -= rate * mean(errors.map((error, i) => error * x[i]));
    b -= rate * mean(errors);
    path.push([w, b]);
  }
  return path;
}

// The drawing.

function ticks([low, high]) {
  const gap = [1, 2, 5, 10, 20, 50].find((size) => (high - low) / size <= 6);
  const first = Math.ceil(low / gap);
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, at) => (first + at) * gap);
}

// Clears a panel and gives it axes. Returns a function that draws a mark through some points.
function plot(panel, [width, height], across, up) {
  const [picture, legend] = [panel.querySelector("svg"), panel.querySelector(".play-legend")];
  const placeX = (x) => clamp((width * (x - across[0])) / (across[1] - across[0]), FAR);
  const placeY = (y) => clamp((height * (up[1] - y)) / (up[1] - up[0]), FAR);
  picture.setAttribute("viewBox", `-30 -8 ${width + 42} ${height + 28}`);
  picture.replaceChildren();
  legend.replaceChildren();
  add(picture, "path", { d: `M0 0V${height}H${width}`, class: "play-axis" });
  for (const x of ticks(across)) add(picture, "text", { x: placeX(x), y: height + 16, "text-anchor": "middle" }, written(x));
  for (const y of ticks(up)) add(picture, "text", { x: -5, y: placeY(y) + 4, "text-anchor": "end" }, written(y));
  const area = add(picture, "svg", { width, height, style: "overflow: hidden" });

  return (kind, points, colour = "currentColor", label = "") => {
    const placed = points.map(([x, y]) => `${placeX(x)} ${placeY(y)}`);
    const d = ["dots", "point"].includes(kind) ? `M${placed.join("h0M")}h0` : `M${placed.join("L")}`;
    const look = { class: `play-${kind}`, style: `--colour: ${colour}` };
    add(area, "path", { d, ...look });
    if (!label) return;
    const entry = add(legend, "span");
    add(add(entry, "svg", { "aria-hidden": true }), "path", { d: "M2 5H18", ...look });
    entry.append(label);
  };
}

function drawRows(panel, setup, x, path) {
  const reach = Math.max(setup.reach, 1.15 * Math.max(...x.map(Math.abs)));
  const mark = plot(panel, ROWS_SIZE, [-reach, reach], setup.prices);
  const line = ([w, b]) => [-reach, reach].map((end) => [end, w * end + b]);
  mark("thin", setup.prices.map((y) => [0, y]), setup.colours.rings);
  mark("dashed", line(path[0]), setup.colours.rings, "at the start");
  mark("line", line(path.at(-1)), setup.colours.path, `after ${setup.epochs} epochs`);
  mark("point", x.map((value, i) => [value, setup.y[i]]));
}

function drawBowl(panel, setup, { bottom, steep, flat, angle, isRound }, path) {
  const { reach, colours } = setup;
  const mark = plot(panel, [SIDE, SIDE], ...bottom.map((centre) => [centre - reach, centre + reach]));
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const at = (onSteep, onFlat) => [bottom[0] + onSteep * cos - onFlat * sin, bottom[1] + onSteep * sin + onFlat * cos];
  const turns = Array.from({ length: 181 }, (_, step) => (step * Math.PI) / 90);
  for (const size of setup.rings) {
    const [width, length] = [size / Math.sqrt(steep), size / Math.sqrt(flat)];
    mark("thin", turns.map((turn) => at(width * Math.cos(turn), length * Math.sin(turn))), colours.rings);
  }
  mark("dashed", [at(-2 * reach, 0), at(2 * reach, 0)], colours.steep, `${isRound ? "one" : "steep"} axis, λ = ${written(steep)}`);
  mark("dashed", [at(0, -2 * reach), at(0, 2 * reach)], colours.flat, `${isRound ? "other" : "flat"} axis, λ = ${written(flat)}`);
  // An explosion is followed only until it has left the view for good.
  const gone = path.findIndex(([w, b]) => Math.hypot(w - bottom[0], b - bottom[1]) > 3 * reach);
  const seen = gone < 0 ? path : path.slice(0, gone + 1);
  mark("line", seen, colours.path);
  mark("dots", seen);
}

function verdict({ bottom, steep }, path, rate) {
  const past = rate * steep - 2;
  if (past > ROUNDING) return "The rate is over the limit, so any swing along the steep axis grows.";
  if (past > -ROUNDING) return "The rate is on the limit, so a swing along the steep axis never shrinks.";
  const [before, after] = [path[0], path.at(-1)].map(([w, b]) => Math.hypot(w - bottom[0], b - bottom[1]));
  if (before < ROUNDING) return "This start is the bottom, so descent stays there.";
  const left = (100 * after) / before;
  return `After ${path.length - 1} epochs, ${left < 1 ? "under 1" : Math.round(left)}% of the distance to the bottom is left.`;
}

// The controls.

function start(figure) {
  const setup = dataOf(figure);
  const part = (selector) => figure.querySelector(selector);
  const [handle, sliders] = [part(".bowl-start"), figure.querySelectorAll("input")];
  const feature = ({ shift, stretch }) => setup.x.map((value) => (value + shift) * stretch);
  // The start is kept as an offset from the bottom, so that it stays in view as the bottom moves.
  let setting = setup.first;
  let drawn, animation;

  function run({ shift, stretch, offset, rate }) {
    const x = feature({ shift, stretch });
    const bowl = measure(x, setup.y);
    const from = bowl.bottom.map((centre, at) => centre + offset[at]);
    return { x, bowl, path: descend(x, setup.y, from, rate, setup.epochs) };
  }

  function draw(moment) {
    drawn = moment;
    const { x, bowl, path } = run(moment);
    drawRows(part(".bowl-rows"), setup, x, path);
    drawBowl(part(".bowl-above"), setup, bowl, path);
    const view = part(".bowl-map > svg").viewBox.baseVal;
    const [right, up] = moment.offset.map((distance) => (distance * SIDE) / (2 * setup.reach));
    handle.style.left = `${(100 * (SIDE / 2 + right - view.x)) / view.width}%`;
    handle.style.top = `${(100 * (SIDE / 2 - up - view.y)) / view.height}%`;
  }

  function morph(from, began) {
    const share = Math.min((performance.now() - began) / MORPH_MS, 1);
    figure.setAttribute("aria-busy", share < 1);
    if (share === 1) return draw(setting);
    const eased = (1 - Math.cos(Math.PI * share)) / 2;
    const shift = from.shift + eased * (setting.shift - from.shift);
    draw({ ...setting, shift, stretch: from.stretch * (setting.stretch / from.stretch) ** eased });
    animation = requestAnimationFrame(() => morph(from, began));
  }

  function change(changes, { slowly = false } = {}) {
    setting = { ...setting, ...changes };
    for (const slider of sliders) {
      const value = setting[slider.name];
      slider.value = setup.stops[slider.name].indexOf(value);
      slider.setAttribute("aria-valuetext", written(value));
      slider.labels[0].querySelector("b").textContent = written(value);
    }
    const { x, bowl, path } = run(setting);
    const facts = [`x = ${x.map(written).join(", ")}`, `κ = ${written(bowl.steep / bowl.flat)}`, `limit = ${written(2 / bowl.steep)}`];
    part(".bowl-shape").replaceChildren();
    for (const fact of facts) add(part(".bowl-shape"), "b", {}, `${fact} `);
    part(".play-readout").textContent = verdict(bowl, path, setting.rate);
    cancelAnimationFrame(animation);
    const animates = slowly && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    morph(drawn, animates ? performance.now() : -Infinity);
  }

  function moveStart(offset) {
    change({ offset: offset.map((distance) => clamp(distance, setup.reach)) });
  }

  function follow({ clientX, clientY }) {
    const toDrawing = part(".bowl-map > svg").getScreenCTM().inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toDrawing);
    moveStart([x - SIDE / 2, SIDE / 2 - y].map((units) => (2 * setup.reach * units) / SIDE));
  }

  for (const slider of sliders) {
    const stops = setup.stops[slider.name];
    slider.max = stops.length - 1;
    slider.addEventListener("input", () => change({ [slider.name]: stops[slider.valueAsNumber] }));
    undoSwipes(slider, () => setting, change);
  }
  for (const [name, changes] of Object.entries(setup.buttons)) {
    part(`button[name="${name}"]`).addEventListener("click", () => change(changes, { slowly: true }));
  }
  part(".bowl-map > svg").addEventListener("click", follow);
  handle.addEventListener("pointerdown", ({ pointerId }) => handle.setPointerCapture(pointerId));
  handle.addEventListener("pointermove", (event) => {
    if (handle.hasPointerCapture(event.pointerId)) follow(event);
  });
  handle.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key]) return;
    event.preventDefault();
    moveStart(setting.offset.map((distance, at) => distance + KEY_STEP * ARROWS[event.key][at]));
  });
  change({});
  figure.hidden = false;
}

document.querySelectorAll(".bowl[hidden]").forEach(start);
