# The table to study, and the options of `price-report render --help`.
study:
  data: data/insurance.csv
  target: charges
  split: shuffled
  seed: 0

quarto-required: ">=1.9"

project:
  render: [report.qmd, brief.qmd]
  # The study runs once, before any document. Only when all have rendered do they go to _output/.
  # `output-dir` would move each one as it is made, and search all of .venv/ on every render.
  pre-render: assets/pipeline.py before
  post-render: assets/pipeline.py after

execute:
  daemon: 15 # seconds: longer than Pandoc takes, so that a document's formats share one kernel
  # These would serve stale results after the data changes.
  cache: false
  freeze: false
  echo: false
  warning: false

lang: en-GB
# Each render copies the filters, styles and scripts from the package. To change one, put your own
# version under the same name in assets/, as in assets/styles/paper.css.
filters:
  - .quarto/price-report-assets/filters/formats.lua
  - .quarto/price-report-assets/filters/title.lua
  - .quarto/price-report-assets/filters/paper.lua
  - .quarto/price-report-assets/filters/listings.lua
  - .quarto/price-report-assets/filters/exercises.lua
  - .quarto/price-report-assets/filters/appendices.lua
  - {path: .quarto/price-report-assets/filters/equations.lua, at: post-quarto}
  - {path: .quarto/price-report-assets/filters/notebook.lua, at: post-quarto}
  - {path: .quarto/price-report-assets/filters/word.lua, at: post-quarto}
syntax-highlighting: idiomatic # Typst's own, which is quicker
papersize: a4
margin: {x: 2.3cm, y: 2.1cm}
fontsize: 10pt
wrap: none
callout-icon: false
reference-doc: .quarto/price-report-assets/styles/word.docx # the styles for `--to docx`

format:
  html:
    theme: {light: default, dark: [default, .quarto/price-report-assets/styles/dark.scss]}
    respect-user-color-scheme: true
    syntax-highlighting: a11y
    fontsize: 1em
    code-copy: true
    css: .quarto/price-report-assets/styles/paper.css
    include-after-body: {text: '<script src=".quarto/price-report-assets/scripts/paper.js"></script>'}
    embed-resources: true
    html-math-method: mathml
    format-links:
      - html # a bare name stops Quarto from adding links of its own
      - {format: pdf, text: PDF}
      - {format: typst, text: PDF}
      - {format: ipynb, text: Notebook}
  pdf: # by Typst, so that it needs no LaTeX
    to: typst
    pdf-engine: typst
    output-ext: pdf
    fig-format: svg
  ipynb: default
