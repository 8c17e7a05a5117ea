"""A study with what both documents say of it: the `study` that users and chunks see."""

from collections.abc import Callable
from dataclasses import dataclass

from analysis.brief.briefing import Briefing
from analysis.brief.study import BriefStudy
from analysis.features.dataset import Dataset
from analysis.study.predictions import Predictions
from analysis.study.study import conduct
from analysis.threads import one_blas_thread
from analysis.tutorial.findings import Findings
from analysis.tutorial.group import find_group
from analysis.tutorial.recipe import replay
from analysis.tutorial.runaway import find_runaway
from analysis.tutorial.study import TutorialStudy


@dataclass(frozen=True, repr=False, kw_only=True)
class WholeStudy(TutorialStudy, BriefStudy):
    def _repr_markdown_(self) -> str:
        """How it shows itself in Jupyter."""
        from analysis.documents.wording import Wording
        from analysis.tutorial import tables
        from analysis.typeset.text import escape_plainly

        say = Wording(self, quote=escape_plainly)
        parts = say.warnings(), say.findings(), tables.results(self), say.daggers()
        return "\n\n".join(map(str, parts))


def study_whole(
    data: Dataset, progress: Callable[[str], None] = lambda stage: None
) -> tuple[WholeStudy, Predictions]:
    with one_blas_thread():
        study, predictions = conduct(data, progress)
        attempts = {name: result.attempt for name, result in study.experiments.items()}
        whole = WholeStudy(
            **vars(study),
            findings=Findings(study),
            group=find_group(data, attempts, predictions.test, study.deciding),
            recipe=replay(data, attempts, study.deciding),
            runaway=find_runaway(data, attempts, predictions.test),
            brief=Briefing(data, predictions, study.drivers),
        )
    return whole, predictions
