// A plain text box, laid over a coloured copy of its text. Tab leaves it, as it does any other.

// The groups are named for Quarto's own classes: comment, string, keyword and number.
const TOKENS = new RegExp(
  [
    /(?<co>#.*)/,
    /(?<st>"[^"\n]*"|'[^'\n]*')/,
    /\b(?<kw>and|as|def|elif|else|for|from|if|import|in|is|lambda|None|not|or|return|while|True|False)\b/,
    /\b(?<dv>\d[\d_.]*(?:e-?\d+)?)/,
  ].map((pattern) => pattern.source).join("|"),
  "g",
);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function colouredLine(text) {
  const pieces = [];
  let end = 0;
  for (const token of text.matchAll(TOKENS)) {
    const className = Object.keys(token.groups).find((kind) => token.groups[kind]);
    pieces.push(text.slice(end, token.index), element("span", { className }, token[0]));
    end = token.index + token[0].length;
  }
  return element("span", {}, ...pieces, text.slice(end));
}

const lastLine = (text) => (text.endsWith("\n") ? [element("span")] : []); // empty, but it takes room

const INDENT = 4;

// Enter keeps the indent, and deepens it after a colon.
function newLine(box) {
  const line = box.value.slice(0, box.selectionStart).split("\n").pop();
  const text = "\n" + line.match(/^ */)[0] + (line.trimEnd().endsWith(":") ? " ".repeat(INDENT) : "");
  document.execCommand("insertText", false, text); // unlike setting the value, this can be undone
}

// In a line's indent, Backspace goes back a whole level.
function unindent(box, event) {
  const before = box.value.slice(0, box.selectionStart).split("\n").pop();
  if (box.selectionStart !== box.selectionEnd || !/^ +$/.test(before)) return;
  event.preventDefault();
  box.selectionStart -= before.length % INDENT || INDENT;
  document.execCommand("delete");
}

function addEditor(code, label, { onEdit, onRun }) {
  const box = element("textarea", { spellcheck: false, ariaLabel: label, rows: 1 });
  for (const name of ["autocapitalize", "autocomplete", "autocorrect"]) box.setAttribute(name, "off");
  code.parentElement.after(box);
  code.parentElement.ariaHidden = "true";
  const paint = () => code.replaceChildren(...box.value.split(/(?<=\n)/).map(colouredLine), ...lastLine(box.value));
  box.addEventListener("input", () => {
    // A phone's keyboard may curl the quotes, which Python cannot read.
    for (const { index, 0: quote } of box.value.matchAll(/[“”‘’]/g)) {
      box.setRangeText("“”".includes(quote) ? '"' : "'", index, index + 1, "preserve");
    }
    paint();
    onEdit();
  });
  box.addEventListener("beforeinput", (event) => event.inputType === "deleteContentBackward" && unindent(box, event));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    if (event.ctrlKey || event.metaKey || event.shiftKey) onRun();
    else newLine(box);
  });
  return {
    get text() {
      return box.value;
    },
    set text(text) {
      box.value = text;
      paint();
    },
  };
}
