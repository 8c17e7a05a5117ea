// Copy buttons, a hint on tables that scroll, and solutions that print. The page reads without them.

// A listing names its language in a class. An output has none.
for (const listing of document.querySelectorAll("pre[class]")) {
  const button = document.createElement("button");
  Object.assign(button, { className: "copy", textContent: "Copy", ariaLive: "polite" });
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(listing.textContent);
      button.textContent = "Copied";
    } catch {
      // A page served over plain http has no clipboard.
      getSelection().selectAllChildren(listing);
      button.textContent = "Selected: now copy it";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  });
  listing.before(button);
}

// Many browsers hide scroll bars, so a cut table would look whole.
const widthWatcher = new ResizeObserver((changes) => {
  for (const { target: scroller } of changes) {
    scroller.parentElement.classList.toggle("scrolls", scroller.scrollWidth > scroller.clientWidth);
  }
});
for (const scroller of document.querySelectorAll(".table-scroller")) widthWatcher.observe(scroller);

// Paper cannot be unfolded.
addEventListener("beforeprint", () => {
  const folded = document.querySelectorAll("details:not([open])");
  const setOpen = (open) => folded.forEach((details) => (details.open = open));
  setOpen(true);
  addEventListener("afterprint", () => setOpen(false), { once: true });
});
