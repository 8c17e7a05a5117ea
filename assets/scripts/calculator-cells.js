// Reads what a control holds. Each reader gives the `cell` that the tables look up, and any `note`
// for the reader; or else a `fault`, and then there is no price.

const PLAIN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const IN_THOUSANDS = /^[+-]?[1-9]\d{0,2}([, ]\d{3})+(\.\d*)?$/;
const EPOCH = 1970; // the year from which a browser counts

function parseNumber(text) {
  // Some phones have only a comma to type a decimal with.
  const plain = IN_THOUSANDS.test(text) ? text.replace(/[, ]/g, "") : text.replace(",", ".");
  return PLAIN.test(plain) ? Number(plain) : NaN;
}

function outside(feature, value, [low, high]) {
  if (value >= feature.low && value <= feature.high) return "";
  return `Outside the table’s range, ${low} to ${high}. The price is less sure.`;
}

function readNumber(page, control, feature, typed) {
  const text = typed.normalize("NFKC").trim().replace("−", "-");
  const gap = 1 + control.gaps.findIndex((label) => label?.toLowerCase() === (text || page.blank).toLowerCase());
  if (gap) return { cell: { curve: feature.fill, gap }, note: `Priced like the rows ${text ? "that say so" : "where it is blank"}.` };
  if (!text) return { cell: { curve: feature.fill, gap }, note: `Blank, so taken as ${Number(feature.fill.toPrecision(10))}.` };
  const value = parseNumber(text);
  if (!Number.isFinite(value)) return { fault: `Type a number, such as ${control.start}.` };
  const notes = [text.includes(",") ? `Read as ${value}.` : "", outside(feature, value, control.ends)];
  return { cell: { curve: value, gap }, note: notes.join(" ").trim() };
}

// reading/dates.py
function readDate(page, control, feature, text, isHalfTyped) {
  const moment = new Date(`${text}${control.clock ? "" : "T00:00"}Z`);
  if (!text || Number.isNaN(moment.getTime())) {
    const gap = 1 + control.gaps.indexOf(page.blank), none = page.model.constants.noDate;
    if (!gap || text || isHalfTyped) return { fault: "Choose a whole date." };
    const cell = { curve: feature.fill, gap, month: none, weekday: none, hour: none };
    return { cell, years: NaN, note: "Priced like the rows where it is blank." };
  }
  const years = EPOCH + moment.getTime() / 1000 / page.secondsAYear;
  const calendar = { month: moment.getUTCMonth(), weekday: (moment.getUTCDay() + 6) % 7, hour: moment.getUTCHours() };
  return { cell: { curve: years, gap: 0, ...calendar }, years, note: feature && outside(feature, years, control.ends) };
}

// Quantity.values, in features/encoding.py
function readSpan(feature, start, end) {
  const time = Number(((end.years - start.years) * feature.perYear).toFixed(4));
  if (Number.isNaN(time)) return { cell: { curve: feature.fill, gap: 0 } };
  const note = outside(feature, time, [feature.low, feature.high]);
  return { cell: { curve: time, gap: 0 }, note: note && `${feature.name}: ${time}. ${note}` };
}

// features/words.py
function wordCodes(text, known, most) {
  const words = text.split(/\s+/).flatMap((piece) =>
    piece.normalize("NFKC").toLowerCase().replace(/\S+@\S+|(\p{Script=Han})/gu, " $1 ").split(/[^\p{L}\p{M}\d.]+|\.+(?:\s|$)/u));
  const codes = [...new Set(words.map((word) => known.indexOf(word)))].filter((code) => code >= 0);
  return codes.sort((a, b) => b - a).slice(0, most);
}

function readChoice(page, control, feature, rank, ownWords) {
  const isOther = rank === ANY_OTHER, label = control.options[rank - FIRST_OFFERED];
  const text = isOther ? ownWords : label === page.blank ? "" : label;
  const codes = wordCodes(text, feature.words, page.model.constants.mostWords);
  const cell = { rank, level: isOther ? feature.pool : feature.levels[rank], words: codes.length ? codes : [feature.words.length] };
  const notes = [
    isOther && feature.unseen && control.options.length ? "Priced as a typical one, with a wider range." : "",
    isOther && codes.length ? `Words that it knows: ${codes.map((code) => feature.words[code]).join(", ")}.` : "",
    isOther && feature.words.length && text.trim() && !codes.length ? "It knows none of these words." : "",
  ];
  return { cell, note: notes.join(" ").trim() };
}
