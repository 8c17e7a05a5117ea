import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import InputError, Settings, predict, run_study

DAYS = np.arange(600)
SOLD = pd.Timestamp("2024-01-01") + pd.to_timedelta(DAYS, "D")
RISING = homes(600).assign(sold=SOLD.strftime("%Y-%m-%d"), price=homes(600).price * 1.0007**DAYS)
LISTINGS = homes(5, seed=1).drop(columns="price")
LATEST = RISING.sold.max()


def pricer_of(frame):
    return run_study(Settings(frame)).pricer


@pytest.mark.parametrize("cells", [{"sold": ""}, {"sold": "not yet"}, {}])
def test_a_row_with_no_date_is_priced_at_the_latest(cells):
    pricer = pricer_of(RISING)
    undated, dated = (predict(pricer, LISTINGS.assign(**own)) for own in (cells, {"sold": LATEST}))
    columns = ["prediction", "lower", "upper"]
    pd.testing.assert_frame_equal(undated[columns], dated[columns])
    assert set(undated.note) == {f"sold is missing: priced as of {LATEST}"}


@pytest.mark.parametrize(("blanks", "note"), [(60, "priced as of"), (61, "priced like")])
def test_blank_dates_have_an_effect_of_their_own_only_if_they_are_common(blanks, note):
    rows = np.random.default_rng(0).permutation(600)[:blanks]
    pricer = pricer_of(RISING.assign(sold=RISING.sold.mask(RISING.index.isin(rows), "")))
    assert note in predict(pricer, LISTINGS.assign(sold="")).note[0]
    assert "priced as of" in predict(pricer, LISTINGS).note[0]


def test_two_dates_that_go_together_are_both_taken_as_their_latest():
    waits = pd.to_timedelta(np.random.default_rng(0).integers(10, 90, 600), "D")
    pricer = pricer_of(RISING.assign(listed=(SOLD - waits).strftime("%Y-%m-%d")))
    formula = 50_000 + 1500 * LISTINGS.area + 4000 * LISTINGS.rooms
    latest = (formula + 20_000 * (LISTINGS.town == "Bath")) * 1.0007 ** DAYS[-1]
    assert list(predict(pricer, LISTINGS).prediction) == pytest.approx(list(latest), rel=0.04)
    both = LISTINGS.assign(listed="2024-02-01", sold="2024-03-22")
    for blank in ("listed", "sold"):  # then the other one says when it was
        prices = predict(pricer, both.assign(**{blank: ""})).prediction
        assert list(prices) == pytest.approx(list(predict(pricer, both).prediction), rel=0.02)


@pytest.mark.parametrize(
    ("start", "stretch", "note"),
    [("2028", 1, "priced as of"), ("2015", 1.4, "priced as of"), ("2015", 1.6, "taken as")],
)
def test_only_a_date_that_ranges_far_further_back_keeps_its_median(start, stretch, note):
    days = stretch * np.random.default_rng(0).permutation(600)
    other = pd.Timestamp(start) + pd.to_timedelta(days, "D")
    with_gaps = other.strftime("%Y-%m-%d").where(DAYS % 50 > 0, "")  # so that none is redundant
    pricer = pricer_of(RISING.assign(other=with_gaps))
    notes = predict(pricer, LISTINGS).note[0].split("; ")
    assert f"sold is missing: priced as of {LATEST}" in notes
    assert any(text.startswith("other") and note in text for text in notes)


def test_any_other_missing_column_is_an_error():
    with pytest.raises(InputError, match="no column 'area'"):
        predict(pricer_of(RISING), LISTINGS.drop(columns="area"))


def test_a_house_with_no_date_of_sale_has_aged_until_the_latest():
    built = pd.Timestamp("1960") + pd.to_timedelta(DAYS * 7919 % 20_000, "D")
    ages = (SOLD - built).days / 365
    frame = RISING.assign(built=built.strftime("%Y-%m-%d"), price=RISING.price * 0.99**ages)
    pricer, listings = pricer_of(frame), LISTINGS.assign(built="2005-05-05")
    undated, dated = predict(pricer, listings), predict(pricer, listings.assign(sold=LATEST))
    assert list(undated.prediction) == pytest.approx(list(dated.prediction))
    assert "built" not in [feature.name for feature in pricer.model.features]  # its age is
