// Descent on two parameters, from the H and g that the report measured.
const part = (name) => document.getElementById(`explorer-${name}`);
const data = JSON.parse(part("data").textContent);
const BOX = { left: 62, right: 308, top: 14, bottom: 208 };
const NEAR_LIMIT = [0.9, 0.95, 0.97, 0.98, 0.99, 1, 1.01, 1.02, 1.03, 1.05, 1.1];
const LOG_STEPS = 50;
const RATES = sliderRates([data.unscaled.limit, data.scaled.limit]);

// The slider's stops are even on a log scale, with finer ones round each limit:
// the limits can be many decades apart, and 1% decides whether descent is stable.
function sliderRates(limits) {
  const [low, high] = [Math.min(...limits) / 100, Math.max(...limits) * 2];
  const even = Array.from({ length: LOG_STEPS + 1 }, (_, step) => low * (high / low) ** (step / LOG_STEPS));
  const fine = limits.flatMap((limit) => NEAR_LIMIT.map((share) => share * limit));
  return [...new Set([...even, ...fine])].sort((a, b) => a - b);
}

const dot = (a, b) => a[0] * b[0] + a[1] * b[1];

function lossAt(bowl, theta) {
  const error = theta.map((value, j) => value - bowl.bottom[j]);
  return bowl.lowestLoss + Math.max(0, dot(error, bowl.H.map((row) => dot(row, error)))) / 2;
}

function descend(bowl, rate) {
  const path = [[0, 0]];
  for (let epoch = 0; epoch < data.epochs; epoch++) {
    const theta = path[epoch];
    const next = theta.map((value, j) => value - rate * (dot(bowl.H[j], theta) - bowl.g[j]));
    if (!Number.isFinite(lossAt(bowl, next))) break; // far over the limit, the loss overflows
    path.push(next);
  }
  return path;
}

function show(value) {
  const size = Math.abs(value);
  const plain = size === 0 || (size >= 1e-3 && size < 1e6);
  const text = plain ? value.toLocaleString("en", { maximumSignificantDigits: 3 }) : value.toExponential(2);
  return text.replace(/\.?0+e/, "e").replace("e+", "e").replaceAll("-", "−");
}

function add(parent, tag, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function ticks([low, high]) {
  const rough = (high - low) / 4;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * [1, 2, 5, 10].find((size) => size * decade >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, k) => (first + k) * step + 0);
}

// Clears the picture, draws its axes, and returns functions that draw in data units.
function frame(svg, xRange, yRange, xLabel, yLabel) {
  const { left, right, top, bottom } = BOX;
  const along = (value, [low, high]) => (value - low) / (high - low);
  const x = (value) => left + (right - left) * along(value, xRange);
  const y = (value) => bottom - (bottom - top) * along(value, yRange);
  // Browsers drop huge coordinates, so a distant point is pulled closer, in the same direction.
  const pixel = ([a, b]) => {
    const excess = Math.max(1, Math.hypot(x(a), y(b)) / 1e5);
    return [x(a) / excess, y(b) / excess];
  };
  const label = (text, attributes) => add(svg, "text", { "text-anchor": "middle", ...attributes }, text);
  svg.replaceChildren();
  // Its own paper, as the other plots have: a browser that forces a page dark leaves drawings alone.
  add(svg, "rect", { width: "100%", height: "100%", fill: "#fff" });
  add(svg, "path", { d: `M${left} ${top}V${bottom}H${right}`, fill: "none", stroke: "#666" });
  for (const at of ticks(xRange)) label(show(at), { x: x(at), y: bottom + 15 });
  for (const at of ticks(yRange)) label(show(at), { x: left - 4, y: y(at) + 4, "text-anchor": "end" });
  label(xLabel, { x: (left + right) / 2, y: bottom + 34 });
  label(yLabel, { transform: `translate(10 ${(top + bottom) / 2}) rotate(-90)` });
  const size = { width: right - left, height: bottom - top };
  const clip = add(svg, "svg", { x: left, y: top, ...size, viewBox: `${left} ${top} ${size.width} ${size.height}` });
  return {
    line: (points, style) => add(clip, "polyline", { points: points.map(pixel).join(" "), fill: "none", ...style }),
    dot: (point, style) => add(clip, "circle", { transform: `translate(${pixel(point)})`, ...style }),
  };
}

function drawPath(bowl, path, colour) {
  const corners = [bowl.bottom, ...descend(bowl, bowl.limit).slice(0, 2)];
  const [xRange, yRange] = [0, 1].map((axis) => {
    const values = corners.map((corner) => corner[axis]);
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const margin = 0.4 * (high - low || 1);
    return [low - margin, high + margin];
  });
  const plot = frame(part("path"), xRange, yRange, ...data.labels);
  const radius = Math.sqrt(2 * (lossAt(bowl, [0, 0]) - bowl.lowestLoss));
  for (const share of [1.4, 1, 0.7, 0.45, 0.25, 0.12, 0.05]) {
    const ring = Array.from({ length: 361 }, (_, degrees) => {
      const angle = (degrees * Math.PI) / 180;
      const turn = [Math.cos(angle), Math.sin(angle)];
      return bowl.bottom.map((centre, j) => centre + share * radius * dot(turn, bowl.axes.map((axis) => axis[j])));
    });
    plot.line(ring, { stroke: "#aaa", "stroke-width": 0.7 });
  }
  plot.line(path, { stroke: colour, "stroke-width": 1 });
  for (const point of path) plot.dot(point, { r: 2, fill: colour });
  plot.dot(bowl.bottom, { r: 4.5, fill: "none", stroke: "#000", "stroke-width": 1.5 });
}

function drawLoss(bowl, losses, colour) {
  const floor = bowl.lowestLoss;
  const drop = losses[0] - floor || floor;
  const plot = frame(part("loss"), [0, data.epochs], [floor - 0.1 * drop, floor + 3 * drop], "epoch", "loss J");
  plot.line([[0, floor], [data.epochs, floor]], { stroke: "#000", "stroke-dasharray": "2 3" });
  plot.line(losses.map((loss, epoch) => [epoch, loss]), { stroke: colour, "stroke-width": 2 });
}

function update() {
  const bowl = part("scaled").checked ? data.scaled : data.unscaled;
  const rate = RATES[part("rate").valueAsNumber];
  const share = rate / bowl.limit;
  const path = descend(bowl, rate);
  const losses = path.map((point) => lossAt(bowl, point));
  const state = share > 1 ? "Diverging" : share < 1 ? "Stable" : "On the edge";
  const colour = share < 1 ? "#0072b2" : "#d55e00";
  drawPath(bowl, path, colour);
  drawLoss(bowl, losses, colour);

  const rateText = `${show(rate)} (${show(share)} × the limit)`;
  part("rate-text").textContent = rateText;
  part("rate").setAttribute("aria-valuetext", rateText);
  part("limit").textContent = show(bowl.limit);
  part("scale").style.setProperty("--limit", `${(100 * RATES.indexOf(bowl.limit)) / (RATES.length - 1)}%`);
  const theta = path.at(-1);
  part("status").textContent =
    `${state}. After ${path.length - 1} epochs the parameters are ${theta.map(show).join(" and ")}, with a loss of ` +
    `${show(losses.at(-1))}. At the bottom they are ${bowl.bottom.map(show).join(" and ")}, with ${show(bowl.lowestLoss)}.`;
  part("status").dataset.run = JSON.stringify({ rate, theta, loss: losses.at(-1) });
}

part("rate").max = RATES.length - 1;
part("rate").value = RATES.indexOf(NEAR_LIMIT[0] * data.unscaled.limit);
document.getElementById("explorer").addEventListener("input", update);
update();
