"""What a reader must know about the table before trusting any score."""

from dataclasses import dataclass

from analysis.results.study import Study

SHARED = 0.1  # of a test file's rows; a few may be in the training file by chance


@dataclass(frozen=True)
class TableFindings:
    rows: int
    has_dates: bool
    has_levels: bool
    test_rows_were_trained_on: bool
    judged: bool  # there are test rows enough for verdicts
    wrecked: tuple[str, ...]  # the experiments whose test error is mostly one wild cell

    @classmethod
    def of(cls, study: Study) -> "TableFindings":
        roles = {column.role for column in study.schema.columns}
        return cls(
            rows=study.train_rows + study.test_rows,
            has_dates="date" in roles,
            has_levels="categorical" in roles,
            test_rows_were_trained_on=study.schema.screening.shared_rows > SHARED * study.test_rows,
            judged=study.verdict("scaled", "baseline", "rmse") != "unknown",
            wrecked=study.wild_cell.wrecked if study.wild_cell else (),
        )
