"""Quarto's door to the pipeline: `pipeline.py before` a render, and `pipeline.py after` it."""

import sys

sys.path.insert(0, "")  # in a checkout, take `analysis` from where the chunks do

from analysis.cli import quarto_step

if __name__ == "__main__":
    quarto_step(sys.argv[1])
