"""A study, with all that only the brief says of it."""

from dataclasses import dataclass

from analysis.brief.briefing import Briefing
from analysis.brief.changes import Changes
from analysis.study.study import Study


@dataclass(frozen=True, repr=False, kw_only=True)
class BriefStudy(Study):
    brief: Briefing
    changes: Changes | None = None  # since the run that an output folder held
