"""The figures to play with. Python works out every frame, and assets/play.js only draws."""

from analysis.paper.play.effects import Effects, effects_still
from analysis.paper.play.limit import Limit, limit_still
from analysis.paper.play.line import Line, line_still
from analysis.paper.play.page import playable

__all__ = ["FACTS", "STILLS", "Effects", "Limit", "Line", "playable"]

FACTS: dict[str, type[Line | Limit | Effects]] = {"line": Line, "limit": Limit, "effects": Effects}
STILLS = {"line": line_still, "limit": limit_still, "effects": effects_still}
