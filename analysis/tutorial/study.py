"""A study, with all that only the paper says of it."""

from dataclasses import dataclass

from analysis.study.study import Study
from analysis.tutorial.arrays import Arrays
from analysis.tutorial.encoded import as_arrays
from analysis.tutorial.findings import Findings
from analysis.tutorial.group import Group
from analysis.tutorial.recipe import Recipe
from analysis.tutorial.runaway import Runaway


@dataclass(frozen=True, repr=False, kw_only=True)
class TutorialStudy(Study):
    findings: Findings
    group: Group | None
    recipe: Recipe | None
    runaway: Runaway | None

    def arrays(self) -> Arrays:
        """The rows that the paper's shown code works on."""
        return as_arrays(self.schema, self.shown_train, self.shown_test)
