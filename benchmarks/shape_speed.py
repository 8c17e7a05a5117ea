"""Each interface on awkward tables: long, wide, long text, many dates, European, a workbook."""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from command_speed import default_report, timed
from predict_speed import listings
from timing import faster, seconds, within

from analysis import predict

DATE_FORMS = ("%d/%m/%Y %H:%M", "%d %b %Y", "%Y-%m-%d %H:%M:%S+01:00", "%B %d, %Y")


def wide() -> pd.DataFrame:
    random = np.random.default_rng(0)
    X = random.normal(size=(5000, 1500))
    price = 1000 + X[:, :50] @ random.normal(0, 20, 50) + random.normal(0, 30, len(X))
    return pd.DataFrame(X).add_prefix("x").assign(price=price)


def long_text() -> pd.DataFrame:
    """A hundred words in each row, with commas, quotes, accents and line breaks among them."""
    random, frame = np.random.default_rng(0), listings(50_000)
    words = ["".join(letters) for letters in random.choice(list("abcdefghilmnoprstué"), (5000, 6))]
    words[:4] = "light,", '"quiet"', "view.\n", "garden"
    picks = np.array(words)[random.zipf(1.3, (len(frame), 100)) % len(words)]
    return frame.assign(description=[" ".join(row) for row in picks])


def many_dates() -> pd.DataFrame:
    random, frame = np.random.default_rng(0), listings(200_000)
    for at, form in enumerate(2 * DATE_FORMS):
        moments = pd.to_datetime(random.integers(1.4e9, 1.7e9, len(frame)), unit="s")
        frame[f"date {at}"] = moments.strftime(form)
    return frame


def european() -> pd.DataFrame:
    """Decimal commas, grouping dots and a currency, in cells that are nearly all different."""
    frame, swap = listings(300_000), str.maketrans(",.", ".,")
    for name in frame.select_dtypes("number"):
        frame[name] = [f"{100 * value:,.2f} €".translate(swap) for value in frame[name]]
    return frame


def workbook() -> pd.DataFrame:
    frame = listings(100_000)
    return frame.assign(listed=pd.date_range("2020-01-01", periods=len(frame), freq="17min"))


# How each is made, and the file's ending.
SHAPES: dict[str, tuple[Callable[[], pd.DataFrame], str]] = {
    "1,000,000 rows of floats": (partial(listings, 1_000_000), "csv"),
    "5,000 rows of 1,500 columns": (wide, "csv"),
    "50,000 long texts": (long_text, "csv"),
    "200,000 rows of eight dates": (many_dates, "csv"),
    "300,000 rows like `1.234,50 €`": (european, "csv"),
    "a workbook of 100,000 rows": (workbook, "xlsx"),
}
COPY = {
    "csv": "pandas.read_csv('table.csv').to_csv('copy.csv', index=False)",
    "xlsx": "pandas.read_excel('table.xlsx', engine='calamine').to_excel('copy.xlsx', index=False)",
}


def run() -> None:
    for shape, (make, ending) in SHAPES.items():
        with tempfile.TemporaryDirectory() as name:
            folder, table, frame = Path(name), f"table.{ending}", make()
            (frame.to_csv if ending == "csv" else frame.to_excel)(folder / table, index=False)
            once = partial(timed, cwd=folder, repeats=1)

            rendered = once("price-report", "render", table, "--target", "price")
            within(f"`render`, {shape}", rendered, "the default report", default_report(), 2)

            model = folder / "report" / "model.json"
            ours = once("price-report", "predict", model, table, "--out", f"priced.{ending}")
            theirs = once(sys.executable, "-c", f"import pandas; {COPY[ending]}")
            faster(f"`predict`, {shape}", ours, "pandas, read and write", theirs, 2)

            in_python = seconds(partial(predict, model, frame), 1)
            within(f"`analysis.predict`, {shape}", in_python, "`predict` on the file", ours, 1)
