// Prices one item from the tables of analysis/brief/calculator/tables.py. Each function names the
// Python that it follows, and tests/brief/test_calculator.py holds the two together.
// A row has an entry for each feature, with what a table can read from it: {curve, gap}, and so on.

const ANY_OTHER = 1, FIRST_OFFERED = 2; // as in choices.py
const total = (values) => values.reduce((sum, value) => sum + value, 0);
const clip = (x, low, high) => Math.min(Math.max(x, low), high);

// features/terms.py
const SHAPES = {
  linear: (cell, origin) => cell.curve - origin,
  level: (cell, level) => cell.level === level,
  gap: (cell, kind) => cell.gap === kind,
  words: (cell, word) => cell.words.includes(word),
  log: (cell, shift) => Math.log(cell.curve + shift),
  at_least: (cell, knot) => cell.curve >= knot,
  below: (cell, knot) => cell.curve < knot,
  excess: (cell, knot) => Math.max(cell.curve - knot, 0),
  shortfall: (cell, knot) => Math.max(knot - cell.curve, 0),
};

// features/parts.py: the slots that a row touches on an axis, each with its share.
function touches([column, kind, size, knots], row) {
  const value = row[column][kind];
  if (kind !== "curve") return [value].flat().map((code) => [Math.min(code, size - 1), 1]);
  if (size === 1) return [[0, 1]];
  const left = clip(knots.findLastIndex((knot) => knot <= value), 0, size - 2);
  const share = clip((value - knots[left]) / (knots[left + 1] - knots[left]), 0, 1);
  return [[left, 1 - share], [left + 1, share]];
}

function lookUp({ axes: [down, across], weights }, row) {
  const [columns, width] = across ? [touches(across, row), across[2]] : [[[0, 1]], 1];
  return total(touches(down, row).flatMap(([i, a]) => columns.map(([j, b]) => a * b * weights[i * width + j])));
}

// models/formula.py
function pieceSum({ terms, parts }, row) {
  const term = ([weight, factors]) => factors.reduce((x, [column, shape, value]) => x * SHAPES[shape](row[column], value), weight);
  return total(terms.map(term)) + total(parts.map((part) => lookUp(part, row)));
}

const weightedSum = (model, row) => model.intercept + total(model.pieces.map((piece) => pieceSum(piece, row)));

function unbounded({ link, transform, constants }, sum) {
  const z = link === "log" ? Math.exp(Math.min(sum, constants.largestPower)) : sum;
  return transform.log ? transform.factor * Math.exp(z) - (transform.shift ? 1 : 0) : z;
}

// models/model.py
function priceOf(model, sum) {
  return clip(unbounded(model, sum), model.floor ?? -Infinity, model.multiplies ? model.ceiling : Infinity);
}

function hold(model, row) {
  return model.features.map((feature, at) =>
    feature.levels
      ? { ...row[at], level: feature.levels[row[at].rank] }
      : { ...row[at], curve: clip(row[at].curve, feature.low, feature.high) });
}

// For each number outside the training range, what the trend makes of it.
function findBeyond(model, row, held, price) {
  const { nearTheEdge, steeper, furthest } = model.constants;
  return model.features.flatMap(({ levels, low, high }, column) => {
    if (levels || row[column].curve === held[column].curve || low === high || !model.reach) return [];
    const past = (row[column].curve - held[column].curve) / (high - low);
    const slope = (share) => {
      const curve = clip(held[column].curve - Math.sign(past) * share * (high - low), low, high);
      const inward = held.map((cell, at) => (at === column ? { ...cell, curve } : cell));
      return (price - priceOf(model, weightedSum(model, inward))) / share;
    };
    const near = slope(nearTheEdge), whole = slope(1);
    const gentler = near * whole <= 0 ? 0 : Math.abs(near) < Math.abs(whole) ? near : whole;
    const distance = Math.min(Math.abs(past), furthest), gain = gentler * Math.min(distance, model.reach);
    const doubt = steeper * Math.max(Math.abs(near), Math.abs(whole)) * distance - Math.abs(gain);
    return [{ column, distance, gain, doubt }];
  });
}

// models/pricer.py and models/intervals.py
function findLimits(model, row, price, beyond) {
  const { below, above, power, parts } = model.interval;
  const withPrice = [...row, { curve: price }];
  const size = Math.abs(price) ** power * Math.exp(total(parts.map((part) => lookUp(part, withPrice))));

  const unseen = model.features.filter((feature, at) => feature.unseen && row[at].rank === ANY_OTHER);
  let [under, over] = [0, 1].map((side) => total(unseen.map((feature) => feature.unseen[side])));
  if (model.multiplies) [under, over] = [-price * Math.expm1(-under), price * Math.expm1(over)];

  const distance = total(beyond.map((one) => one.distance)), doubt = total(beyond.map((one) => one.doubt));
  const stretch = 1 + Math.min(distance, model.reach);
  const down = Math.hypot(below * size, under) * stretch + doubt;
  const up = Math.hypot(above * size, over) * stretch + doubt;
  const least = model.floor === null ? -Infinity : model.floor * (distance > 0 ? model.constants.underTheFloor : 1);
  return [clip(price - down, least, price), price + up];
}

// models/explain.py
function findReasons(model, held, price, beyond) {
  const usual = model.features.map((feature) => feature.usual), added = usual.map(() => 0);
  for (const piece of model.pieces) {
    const [first, other] = piece.columns;
    const asUsual = (column) => pieceSum(piece, held.map((cell, at) => (at === column ? usual[at] : cell)));
    const whole = pieceSum(piece, held) - pieceSum(piece, usual);
    const lead = other === undefined ? whole : asUsual(other) - asUsual(first);
    added[first] += (whole + lead) / 2;
    if (other !== undefined) added[other] += (whole - lead) / 2;
  }
  const { noChange, nudge } = model.constants, start = weightedSum(model, usual), sum = total(added);
  const base = priceOf(model, start), inRange = priceOf(model, start + sum);
  const slope = (unbounded(model, start + nudge) - unbounded(model, start)) / nudge;
  const shares = added.map((share) => share * (Math.abs(sum) > noChange ? (inRange - base) / sum : slope));
  const trend = total(beyond.map((one) => one.gain));
  for (const { column, gain } of beyond) shares[column] += gain * (trend ? (price - inRange) / trend : 1);

  const reasons = new Map();
  model.features.forEach(({ reason }, at) => reasons.set(reason, (reasons.get(reason) ?? 0) + shares[at]));
  return { base, reasons };
}

function estimate(model, row) {
  const held = hold(model, row), inRange = priceOf(model, weightedSum(model, held));
  const beyond = findBeyond(model, row, held, inRange);
  const least = model.floor === null ? -Infinity : model.constants.underTheFloor * Math.min(inRange, model.floor);
  const price = Math.max(inRange + total(beyond.map((one) => one.gain)), least);
  return { price, limits: model.interval && findLimits(model, row, price, beyond), ...findReasons(model, held, price, beyond) };
}
