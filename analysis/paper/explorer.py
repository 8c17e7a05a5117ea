"""The data behind the interactive figure. assets/explorer.js draws it."""

import json
import re
from pathlib import Path
from typing import Any

from analysis.core.spectrum import bottom
from analysis.paper.plane import Plane, ellipse_axes
from analysis.results.study import Study

EPOCHS = 40


def explorer(study: Study, assets: Path) -> str:
    def describe(plane: Plane) -> dict[str, Any]:
        bowl, lowest = plane.bowl, bottom(plane.bowl)
        return {
            "H": bowl.H[:2, :2].tolist(),
            "g": bowl.g[:2].tolist(),
            "bottom": lowest[:2].tolist(),
            "lowestLoss": float(bowl.loss(lowest)),
            "axes": ellipse_axes(bowl, (0, 1)).tolist(),
            "limit": plane.limit,
        }

    plane = Plane.of(study)
    bowls = {"unscaled": describe(plane), "scaled": describe(plane.standardised())}
    data = json.dumps({"labels": plane.labels, "epochs": EPOCHS} | bowls)
    data = re.sub("[<>&`]", lambda found: f"\\u{ord(found[0]):04x}", data)  # cannot end the script
    page, script = (
        (assets / f"explorer.{kind}").read_text(encoding="utf-8") for kind in ("html", "js")
    )
    return (
        f'```{{=html}}\n{page}<script type="application/json" id="explorer-data">{data}</script>\n'
        f'<script type="module">\n{script}</script>\n```'
    )
