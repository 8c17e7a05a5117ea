"""A figure as HTML. Every point of a scene is already placed on its panel."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from analysis.core.arrays import Array
from analysis.tutorial.play.bowl import Bowl
from analysis.tutorial.play.effects import Effects
from analysis.tutorial.play.limit import Limit
from analysis.tutorial.play.line import Line
from analysis.tutorial.play.scene import Frame, Mark, Panel, Range, Scene
from analysis.typeset import canvas

WIDTH, HEIGHT = 260, 180  # of a panel's plotting area, in the page's drawing units
TICK_LETTERS = 30  # as many as fit side by side under a panel, with gaps

type Playable = Bowl | Effects | Limit | Line


def live_html(figure: Playable, assets: Path) -> str:
    """The controls, their data, and the script that shows them in place of the still picture."""
    kind, content = (
        ("bowl", figure.setup) if isinstance(figure, Bowl) else ("play", describe(figure.scene))
    )
    files = f"scripts/{kind}.html", "styles/play.css", "scripts/play-parts.js", f"scripts/{kind}.js"
    page, style, parts, script = ((assets / name).read_text(encoding="utf-8") for name in files)
    data = json.dumps(content, separators=(",", ":"))
    # In a column's name, these could end the script or Quarto's raw block, or begin a shortcode.
    data = re.sub("[<>&`]", lambda found: f"\\u{ord(found[0]):04x}", data)
    return (
        f'<style>{style}</style>\n{page}<script type="application/json">{data}</script>\n'
        f'<script type="module">\n{parts}\n{script}</script>'
    )


def describe(scene: Scene) -> dict[str, Any]:
    return {
        "slider": scene.slider,
        "button": scene.button,
        "start": scene.start,
        "size": [WIDTH, HEIGHT],
        "panels": [_panel(panel) for panel in scene.panels],
        "frames": [_frame(frame, scene) for frame in scene.frames],
    }


def _panel(panel: Panel) -> dict[str, Any]:
    return {
        "title": panel.title,
        "xLabel": panel.x_label,
        "yLabel": panel.y_label,
        "xTicks": [(WIDTH * at, text) for at, text in _ticks(panel.x_range)],
        "yTicks": [(HEIGHT * (1 - at), text) for at, text in _ticks(panel.y_range)],
        "backdrop": [_mark(mark, panel) for mark in panel.backdrop],
    }


def _frame(frame: Frame, scene: Scene) -> dict[str, Any]:
    return {
        "stop": frame.stop,
        "setting": frame.setting,
        "readout": frame.readout,
        "afterStep": frame.after_step,
        "marks": [
            [_mark(mark, panel) for mark in marks]
            for marks, panel in zip(frame.marks, scene.panels, strict=True)
        ],
    }


def _mark(mark: Mark, panel: Panel) -> dict[str, str]:
    across = WIDTH * _along(mark.x, panel.x_range)
    down = HEIGHT * (1 - _along(mark.y, panel.y_range))
    drawn = np.isfinite(across + down)
    joined = np.append(False, drawn[:-1])[drawn]
    points = [f"{x:.1f} {y:.1f}" for x, y in zip(across[drawn], down[drawn], strict=True)]
    if mark.kind == "rings":
        path = [f"M{point}m-2.5 0a2.5 2.5 0 0 0 5 0a2.5 2.5 0 0 0-5 0" for point in points]
    elif mark.kind in ("dots", "point"):
        path = [f"M{point}h0" for point in points]  # a stroke of no length, with round ends
    else:
        path = [("L" if join else "M") + point for join, point in zip(joined, points, strict=True)]
    colour = "" if mark.colour == canvas.INK else mark.colour  # ink follows the page's text
    return {"kind": mark.kind, "path": "".join(path), "colour": colour, "label": mark.label}


def _along(values: Array, ends: Range) -> Array:
    return (values - ends[0]) / (ends[1] - ends[0])


def _ticks(ends: Range) -> list[tuple[float, str]]:
    """Round values, each with how far along the axis it lies."""
    values = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(*ends))
    ticks = [
        (float(at), canvas.tick(float(value), 0))
        for at, value in zip(_along(values, ends), values, strict=True)
        if 0 <= at <= 1
    ]
    crowded = sum(len(text) for _, text in ticks) > TICK_LETTERS
    return ticks[::2] if crowded else ticks
