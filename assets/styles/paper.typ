// The PDF's look. paper.lua includes this file and calls `panels`.

// Set like words, so that they fill rows, and hung from the baseline, so that their tops align.
#let panels(width, ..images) = block(breakable: false, width: width, {
  set par(justify: false, leading: 4pt)
  set text(top-edge: "baseline")
  align(center, images.pos().map(box.with(baseline: 100%)).join())
})

// In place of Quarto's, which is heavy.
#let callout(body: [], title: none, icon_color: black, ..rest) = block(
  width: 100%, inset: (x: 10pt, y: 8pt), breakable: false,
  fill: icon_color.lighten(94%), stroke: (left: 2.5pt + icon_color),
  { block(sticky: true, below: 0.8em, strong(title)); body },
)

#show heading.where(level: 1): set block(above: 1.6em, below: 0.9em)
#show heading.where(level: 2): set block(above: 1.3em, below: 0.8em)
#show link: it => if type(it.dest) == str { text(fill: rgb("#0072b2"), it) } else { it }
#show raw: set text(size: 7.8pt)
#show raw.where(block: true): set block(breakable: false)
#show raw.where(block: true, lang: "python"): set block(sticky: true)  // with its output
#show figure: set block(spacing: 1.4em)
#show figure.caption: it => block(width: 100%, sticky: it.kind == "quarto-float-tbl",
  align(left, text(size: 9pt, it)))

// The table that can be long.
#show <tbl-columns>: set block(breakable: true)
#set table(inset: (x: 3.5pt, y: 3.5pt), stroke: (x, y) => (bottom: 0.3pt + luma(200)))
#show table: set par(justify: false)
#show table: set text(size: 8.5pt, hyphenate: false)
#show table: it => {
  show raw: set text(size: 7.3pt)
  // A long name with no spaces would run over the next cell.
  show regex("[A-Za-z0-9_.]{24,}"): word => word.text.clusters().map(box).join()
  it
}
#show table.cell.where(y: 0): strong
