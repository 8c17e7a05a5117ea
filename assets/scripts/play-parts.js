// What play.js and bowl.js share. The page gets this file in front of each.
const SVG = "http://www.w3.org/2000/svg";

function add(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(tag === "svg" ? SVG : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function dataOf(figure) {
  return JSON.parse(figure.parentElement.querySelector('[type="application/json"]').textContent);
}

// A finger moves a slider as it lands, before the browser knows that it means to scroll the page.
function undoSwipes(slider, read, restore) {
  let before;
  slider.addEventListener("pointerdown", () => (before = read()));
  slider.addEventListener("pointercancel", () => restore(before));
}
