name: price-report
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - quarto=1.9
  - pip
