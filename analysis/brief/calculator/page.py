"""The calculator as HTML: its frame, its data and its script, with nothing to fetch."""

import json
import re
from pathlib import Path
from typing import Any

from analysis.brief.calculator.choices import find_choices
from analysis.brief.calculator.controls import describe_controls
from analysis.brief.calculator.tables import describe_model, features_used
from analysis.features.carrying import coordinates
from analysis.features.encoding import TIME_UNITS
from analysis.models.intervals import LEVEL
from analysis.reading.dates import SECONDS_A_DAY
from analysis.reading.levels import BLANK
from analysis.study.study import Study
from analysis.typeset.text import amount, printable, share

_SCRIPTS = "calculator-model.js", "calculator-cells.js", "calculator.js"  # each uses those before


def describe(study: Study) -> dict[str, Any]:
    """All that the page knows."""
    choices = find_choices(study, features_used(study.pricer))
    return {
        "model": describe_model(study.pricer, choices),
        "controls": describe_controls(study, choices),
        "target": printable(study.pricer.target.name),
        "money": amount(1, study.unit).split("1", 1),  # what stands before an amount, and after
        "level": share(LEVEL),
        "blank": BLANK,
        "place": coordinates(study.pricer.model.features) or [],
        "secondsAYear": TIME_UNITS["days"] * SECONDS_A_DAY,
    }


def calculator_html(study: Study, assets: Path) -> str:
    def read(name: str) -> str:
        return (assets / name).read_text(encoding="utf-8")

    data = json.dumps(describe(study), separators=(",", ":"), allow_nan=False)
    # In a user's text, these could end the script or Quarto's raw block, or begin a shortcode.
    data = re.sub("[<>&`]", lambda found: f"\\u{ord(found[0]):04x}", data)
    script = "\n".join(read(f"scripts/{name}") for name in _SCRIPTS)
    return (
        f"<style>{read('styles/calculator.css')}</style>\n{read('scripts/calculator.html')}"
        f'<script type="application/json" id="calculator-data">{data}</script>\n'
        f'<script type="module">\n{script}</script>'
    )
