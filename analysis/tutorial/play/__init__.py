"""The figures to play with. Python works out every frame, and assets/scripts/play.js only draws.

Each is one object, which gives the paper's text its facts, the page its `scene`, and every other
format its `still` picture.
"""

from analysis.tutorial.play.effects import Effects
from analysis.tutorial.play.limit import Limit
from analysis.tutorial.play.line import Line
from analysis.tutorial.play.page import live_html

__all__ = ["Effects", "Limit", "Line", "live_html"]
