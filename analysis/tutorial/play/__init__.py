"""The figures to play with.

Each is one object, which gives the paper's text its facts, and every format but the page its
`still` picture. For most, Python works out every frame of a `scene`, and assets/scripts/play.js
only draws. The bowl has a script of its own.
"""

from analysis.tutorial.play.bowl import Bowl
from analysis.tutorial.play.effects import Effects
from analysis.tutorial.play.limit import Limit
from analysis.tutorial.play.line import Line
from analysis.tutorial.play.page import Playable, live_html

__all__ = ["Bowl", "Effects", "Limit", "Line", "Playable", "live_html"]
