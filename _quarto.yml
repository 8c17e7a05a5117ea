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
filters:
  - assets/formats.lua
  - assets/title.lua
  - assets/paper.lua
  - assets/exercises.lua
  - assets/appendices.lua
  - {path: assets/equations.lua, at: post-quarto}
  - {path: assets/notebook.lua, at: post-quarto}
  - {path: assets/word.lua, at: post-quarto}
syntax-highlighting: idiomatic # Typst's own, which is quicker
papersize: a4
margin: {x: 2.3cm, y: 2.1cm}
fontsize: 10pt
wrap: none
callout-icon: false
reference-doc: assets/word.docx # the styles for `--to docx`

format:
  html:
    theme: {light: default, dark: [default, assets/dark.scss]}
    respect-user-color-scheme: true
    syntax-highlighting: a11y
    fontsize: 1em
    code-copy: true
    css: assets/paper.css
    include-after-body: {text: '<script src="assets/paper.js"></script>'}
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
