// Builds the calculator's form, and shows the price as it changes. A user's text is only ever set as text.

const MOST_BARS = 7; // with more, the reasons would be longer than the form beside them
const NEGLIGIBLE = 5e-4; // of the price: a reason that small is a matter of rounding

const page = JSON.parse(document.getElementById("calculator-data").textContent);
const form = document.querySelector("form.calculator");
const featureOf = new Map(page.model.features.map((feature) => [feature.name, feature]));

function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// As `amount` in typeset/text.py: three digits, but a whole part is never rounded.
function money(value, sign = "") {
  const size = Math.abs(value), [before, after] = page.money;
  const digits = size.toLocaleString("en-GB", size >= 100 ? { maximumFractionDigits: 0 } : { minimumSignificantDigits: size ? 3 : 1, maximumSignificantDigits: 3 });
  return make("data", { value }, `${value < 0 ? "−" : sign}${before}${before ? digits.replace(/\.\d$/, "$&0") : digits}${after}`);
}

function makeInput(control) {
  if (control.kind === "date") return make("input", { type: control.clock ? "datetime-local" : "date" });
  if (control.kind === "number") {
    // A phone's pad of digits has no minus sign, and no letters.
    const onlyDigits = featureOf.get(control.name).low >= 0 && !namedGaps(control).length;
    return make("input", { type: "text", inputMode: onlyDigits ? "decimal" : "text" });
  }
  if (control.kind === "switch") {
    const blank = control.gaps.includes(page.blank) ? [new Option(page.blank, "")] : [];
    return make("select", {}, new Option("no", "0"), new Option("yes", "1"), ...blank);
  }
  const options = control.options.map((label, at) => new Option(label, FIRST_OFFERED + at));
  const { compare } = new Intl.Collator("en", { numeric: true });
  return make("select", {}, ...options.sort((a, b) => compare(a.text, b.text)), new Option("any other", ANY_OTHER));
}

const namedGaps = (control) => (control.gaps ?? []).filter((label) => label && label !== page.blank);

function hint(control) {
  return [
    control.ends && control.kind !== "switch" && `${control.ends[0]} to ${control.ends[1]}`,
    control.kind === "number" && namedGaps(control).length && `or type ${namedGaps(control).map((label) => `“${label}”`).join(", ")}`,
    control.unlisted && `${control.unlisted.toLocaleString("en-GB")} rarer ones are not listed`,
    control.leader && `follows ${control.leader}`,
    !control.movesPrice && "changes only the range",
  ].filter(Boolean).join("; ");
}

function makeField(control, at) {
  const id = `calculator-${at}`, input = makeInput(control), remark = make("small", { id: `${id}-remark` });
  const hasWords = featureOf.get(control.name)?.words?.length, isFreeText = hasWords && !control.options.length;
  const words = hasWords ? make("input", { type: "text", placeholder: "Describe it in a few words" }) : null;
  const shown = isFreeText ? [words] : [input, words].filter(Boolean);
  words?.setAttribute("aria-label", isFreeText ? control.label : `${control.label}, in words`);
  for (const element of shown) element.setAttribute("aria-describedby", remark.id);
  shown[0].id = id;
  const box = make("div", { className: "calculator-field" }, make("label", { htmlFor: id }, control.label), ...shown, remark);
  box.classList.toggle("calculator-wide", Boolean(hasWords || control.wide));
  return { control, input, words, remark, box };
}

function read({ control, input, words }) {
  const feature = featureOf.get(control.name);
  if (control.kind === "list") return readChoice(page, control, feature, Number(input.value), words?.value ?? "");
  if (control.kind === "date") return readDate(page, control, feature, input.value, input.validity.badInput);
  return readNumber(page, control, feature, input.value);
}

// Another place brings its own coordinates, and another total its parts. The reader may then change them.
function follow(leader) {
  for (const field of fields.values()) {
    if (field.control.leader !== leader.control.name) continue;
    const { follows, start } = field.control, isUsual = leader.input.value === leader.control.start;
    const value = Array.isArray(follows) ? follows[leader.input.value - FIRST_OFFERED] : partOf(leader, field);
    field.input.value = (isUsual ? null : value) ?? start;
    field.isGuess = !value && !isUsual;
  }
}

// A part moves from its usual value by as much as it does, on average, between the two totals.
function partOf(leader, { control }) {
  const { knots, heights, places } = control.follows, { low, high } = featureOf.get(control.name);
  const height = (x) => {
    const left = clip(knots.findLastIndex((knot) => knot <= x), 0, knots.length - 2);
    return heights[left] + ((heights[left + 1] - heights[left]) * (x - knots[left])) / (knots[left + 1] - knots[left]);
  };
  const moved = Number(control.start) + height(read(leader).cell?.curve) - height(Number(leader.control.start));
  return Number.isFinite(moved) ? String(clip(Number(moved.toFixed(Math.min(places, 100))), low, high)) : control.start;
}

function showRemark(field, { fault, note }) {
  const guesses = [...fields.values()].filter((one) => one.isGuess && one.control.leader === field.control.name);
  const guessed = guesses.length && `Check ${guesses.map((one) => one.control.label).join(" and ")}: taken from the usual item.`;
  const said = [fault, note, guessed].filter(Boolean).join(" ");
  field.remark.textContent = said || hint(field.control);
  field.remark.className = fault ? "calculator-fault" : said ? "calculator-note" : "";
  field.input.setAttribute("aria-invalid", Boolean(fault));
  if (field.words) field.words.hidden = Number(field.input.value) !== ANY_OTHER;
}

function reasonName(name) {
  const field = fields.get(name);
  if (page.place.includes(name)) return ["location"];
  if (!field) return [name];
  const typed = field.words && !field.words.hidden && field.words.value.trim();
  const value = typed || (field.input.selectedOptions?.[0].text ?? field.input.value);
  return [`${name} `, make("b", {}, field.control.clock ? value.replace("T", " ") : value || page.blank)];
}

function showReasons({ price, base, reasons }) {
  const least = NEGLIGIBLE * Math.max(Math.abs(price), Math.abs(base));
  const ranked = [...reasons].filter(([, value]) => value).sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
  const leading = ranked.slice(0, ranked.length > MOST_BARS + 1 ? MOST_BARS : Infinity).filter(([, value]) => Math.abs(value) > least);
  const bars = leading.map(([name, value]) => [reasonName(name), value, name]);
  // On a wide table, reasons that are each too small to draw can add up.
  const rest = total(ranked.slice(leading.length).map(([, value]) => value));
  if (Math.abs(rest) > least) bars.push([["Smaller reasons, together"], rest, ""]);
  const values = bars.map(([, value]) => value), left = Math.min(0, ...values), width = Math.max(0, ...values) - left;
  const line = (className, words, ...rest) => make("li", { className }, make("span", {}, ...words), ...rest);
  const lines = bars.map(([words, value, name]) => {
    const bar = make("i", { className: value < 0 ? "calculator-down" : "calculator-up" });
    bar.style.marginLeft = `${(100 * (Math.min(value, 0) - left)) / width}%`;
    bar.style.width = `${(100 * Math.abs(value)) / width}%`;
    const item = line("", words, money(value, "+"), make("span", { className: "calculator-track" }, bar));
    item.dataset.reason = name;
    return item;
  });
  const advice = lines.length || !fields.size ? [] : [line("calculator-advice", ["Change a value to see what it adds."])];
  form.querySelector("ul").replaceChildren(
    line("calculator-sum", ["The usual item"], money(base)), ...lines, ...advice, line("calculator-sum", ["This item"], money(price)));
}

function update() {
  const readings = new Map([...fields].map(([name, field]) => [name, read(field)]));
  for (const [name, field] of fields) showRemark(field, readings.get(name));
  const output = form.querySelector("output"), notes = form.querySelector(".calculator-notes");
  const say = (figure, ...words) =>
    output.replaceChildren(make("small", {}, `Expected ${page.target}`), " ", make("strong", {}, figure), " ", make("span", {}, ...words));

  const faulty = [...fields.values()].filter((field) => readings.get(field.control.name).fault);
  form.querySelector(".calculator-reasons").hidden = faulty.length > 0;
  if (faulty.length) return say("–", `No price yet: check ${faulty.map((field) => field.control.label).join(", ")}.`);

  const { model } = page, spans = model.features.filter((feature) => feature.between);
  for (const span of spans) readings.set(span.name, readSpan(span, ...span.between.map((name) => readings.get(name))));
  const row = model.features.map((feature) => readings.get(feature.name).cell), found = estimate(model, row);
  // The box that is out of range may be folded away, so the price says so too.
  const odd = model.features.filter(({ low, high }, at) => row[at].curve < low || row[at].curve > high);
  const warning = odd.length ? [" ", make("em", {}, `Outside the table’s range: ${odd.map((one) => one.name).join(", ")}`)] : [];
  const range = found.limits ? [`${page.level} range: `, money(found.limits[0]), " to ", money(found.limits[1])] : ["The table has too few rows to give a range."];
  say(money(found.price), ...range, ...warning);
  showReasons(found);
  notes.textContent = [
    ...spans.map((span) => readings.get(span.name).note),
    !model.pieces.length && "The model gives every item the same price.",
    model.pieces.length && found.price === model.floor && "The price is held to the lowest in the table.",
    model.multiplies && found.price === model.ceiling && "The price is held to the model’s highest.",
  ].filter(Boolean).join(" ");
}

function reset() {
  for (const field of fields.values()) {
    field.input.value = field.control.start;
    field.isGuess = false;
    if (field.words) field.words.value = field.control.startWords;
  }
  update();
}

const fields = new Map(page.controls.map((control, at) => [control.name, makeField(control, at)]));
const [inSight, folded] = form.querySelectorAll(".calculator-fields"), fold = form.querySelector("details");
for (const field of fields.values()) {
  (field.control.folded ? folded : inSight).append(field.box);
  field.input.addEventListener("input", () => {
    field.isGuess = false;
    follow(field);
  });
}
fold.hidden = !folded.children.length;
fold.firstChild.textContent = `${folded.children.length} more details`;
form.addEventListener("input", update);
form.addEventListener("submit", (event) => event.preventDefault());
form.querySelector("button").addEventListener("click", reset);
form.querySelector("button").hidden = !fields.size;
reset();
form.hidden = false;
