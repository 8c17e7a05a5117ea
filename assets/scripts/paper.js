// What Quarto's theme lacks: contents on a phone, a hint on tables that scroll, and printing.

const sidebar = document.getElementById("quarto-margin-sidebar");
if (sidebar) {
  const button = Object.assign(document.createElement("button"), {
    id: "contents-button",
    className: "btn btn-primary btn-sm",
    textContent: "Contents",
    ariaExpanded: "false",
  });
  sidebar.before(button);
  // A click anywhere else, on a section's link too, puts the contents away.
  addEventListener("click", ({ target }) => {
    button.ariaExpanded = String(target === button && button.ariaExpanded === "false");
  });
}

const widthWatcher = new ResizeObserver((changes) => {
  for (const { target: scroller } of changes) {
    scroller.parentElement.classList.toggle("scrolls", scroller.scrollWidth > scroller.clientWidth);
  }
});
for (const scroller of document.querySelectorAll(".table-scroller")) widthWatcher.observe(scroller);

// Paper is white. The theme lays its dark styles over the light ones.
for (const sheet of document.querySelectorAll("link.quarto-color-alternate")) sheet.media = "screen";

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  const setOpen = (open) => folded.forEach((details) => (details.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});

// A finger cannot hover. So a tap on a reference shows its preview, and a second tap follows it.
let previewed = null;
addEventListener("click", (event) => {
  const link = event.target.closest?.('a.quarto-xref:not([href^="#sec-"]), a[role="doc-biblioref"]');
  const isFirstTap = link?._tippy && matchMedia("(hover: none)").matches && link !== previewed;
  previewed = link;
  if (!isFirstTap) return;
  event.preventDefault();
  link._tippy.show();
}, { capture: true });

// A browser would show a notebook as raw JSON, and from a file it refuses to save one.
for (const link of document.querySelectorAll('.quarto-alternate-formats a[href$=".ipynb"]')) {
  if (location.protocol === "file:") link.replaceWith(`Notebook: ${link.getAttribute("href")}, in this page's folder`);
  else link.download = "";
}

// The workbook holds the user's rows and is never published, so only a page on disk links to it.
for (const name of location.protocol === "file:" ? document.querySelectorAll(".workbook") : []) {
  name.replaceChildren(Object.assign(document.createElement("a"), { href: name.textContent, textContent: name.textContent }));
}
