"""How a study shows itself in Jupyter."""

from analysis.paper.text import escape_plainly
from analysis.results.study import Study


class ReadableStudy(Study):
    def _repr_markdown_(self) -> str:
        from analysis.paper import tables
        from analysis.paper.wording import Wording

        say = Wording(self, quote=escape_plainly)
        return "\n\n".join(map(str, (say.warnings(), say.findings(), tables.results(self))))


def readable(study: Study) -> Study:
    return ReadableStudy(**vars(study))
