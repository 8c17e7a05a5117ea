import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import InputError, Settings
from analysis.features.division import divide

TABLES = [(60, 0), (200, 1), (1000, 2)]  # rows and seed


def screened(frame, **options):
    return divide(Settings(frame, "price", **options)).screening


def noise(frame, spread):
    return np.random.default_rng(int(frame.area.sum())).normal(0, spread, len(frame))


def with_parts(frame, count):
    """Amounts that make up the price, with the column `x` as what remains."""
    random = np.random.default_rng(int(frame.area.sum()))
    parts = {f"part{n}": frame.price * random.uniform(0, 0.3, len(frame)) for n in range(count)}
    return frame.assign(**parts, x=frame.price - sum(parts.values())).round()


GIVE_AWAYS = {
    "a commission": lambda f: f.assign(x=(500 + 0.02 * f.price).round()),
    "a rough commission": lambda f: f.assign(x=0.02 * f.price * (1 + noise(f, 0.003))),
    "a log": lambda f: f.assign(x=np.log(f.price)),
    "a rank": lambda f: f.assign(x=10 + f.price.rank(ascending=False)),
    "a band": lambda f: f.assign(x=(f.price / 40_000).round()),
    "a unit price": lambda f: f.assign(x=(f.price / f.area).round()),
    "one with blanks": lambda f: f.assign(x=(f.price / f.area).where(f.index % 3 > 0)),
    "one with typos": lambda f: f.assign(x=(f.price / f.area).where(f.index % 12 > 0, 7)),
    "one in other units": lambda f: f.assign(x=(f.price / f.area / 10.764).round(2)),
    "a ratio": lambda f: f.assign(x=f.area / f.price),
    "a sum of two": lambda f: with_parts(f, 1),
    "a sum of four": lambda f: with_parts(f, 3),
    "a total with a fee": lambda f: f.assign(
        tip=lambda f: abs(noise(f, 50_000)), x=lambda f: f.price + f.tip + 1000 * (f.index % 2)
    ),
    "one among placeholders": lambda f: with_parts(f, 1).assign(
        price=f.price.where(f.index % 3 > 0, 9_999_999)
    ),
}


@pytest.mark.parametrize(("rows", "seed"), TABLES)
@pytest.mark.parametrize("kind", GIVE_AWAYS)
def test_a_give_away_is_a_question_that_either_option_answers(kind, rows, seed):
    frame = GIVE_AWAYS[kind](homes(rows, seed))
    with pytest.raises(InputError, match=r"^'price' follows.*'x'.*--drop x.*--keep \w+$"):
        screened(frame)
    assert screened(frame, drop="x").leaks == []
    assert [leak.drop for leak in screened(frame, keep="X").leaks] == ["x"]


def test_one_question_names_every_leak_as_a_shell_takes_it():
    frame = homes()
    frame = frame.assign(**{"in euros": frame.price * 1.17, "per_m2": frame.price / frame.area})
    with pytest.raises(InputError, match=r"--drop 'in euros'.*--drop per_m2"):
        screened(frame)
    with pytest.raises(InputError, match="--drop per_m2"):
        screened(frame, keep="in euros")


def test_a_sum_is_found_among_many_columns():
    others = pd.DataFrame(np.random.default_rng(0).normal(0, 20_000, (200, 150))).add_prefix("c")
    with pytest.raises(InputError, match="--drop x"):
        screened(with_parts(homes(), 3).join(others))


HONEST = {
    "homes": lambda f: f,
    "a price for each": lambda f: f.assign(price=45 * f.area),
    "one with a fee": lambda f: f.assign(price=12 + 7.3 * f.area),
    "a weighted sum": lambda f: f.assign(price=30 + 2 * f.area + 9 * f.rooms),
    "a good valuation": lambda f: f.assign(x=f.price * (1 + noise(f, 0.05))),
    "a flat plan with no size": lambda f: f.assign(
        price=(20 * f.area).where(f.town != "Ayr", 5000), area=f.area.where(f.town != "Ayr")
    ),
}


@pytest.mark.parametrize(("rows", "seed"), TABLES)
@pytest.mark.parametrize("kind", HONEST)
def test_an_ordinary_table_raises_no_question(kind, rows, seed):
    found = screened(HONEST[kind](homes(rows, seed)))
    assert found.leaks == [] and found.odd_prices is None


@pytest.mark.parametrize(("rows", "seed"), TABLES)
@pytest.mark.parametrize("name", ["mileage_num", "Lot No", "ref"])
def test_an_id_is_a_question_only_if_it_predicts(name, rows, seed):
    frame = homes(rows, seed)
    unrelated = 1000 + 7 * np.random.default_rng(seed).permutation(rows)
    assert screened(frame.assign(**{name: unrelated})).item_column is None
    frame[name] = (1e6 - frame.price + noise(frame, 40_000)).astype(int)
    with pytest.raises(InputError, match=f"--numeric '?{name}.*--drop '?{name}"):
        screened(frame)
    for answer, used in (("numeric", True), ("drop", False)):
        assert (name in divide(Settings(frame, **{answer: name})).train.table.values) == used


def long_tailed(frame, spread):
    return frame.assign(price=(frame.price * np.exp(noise(frame, spread)) / 100).round(2))


def left_out(frame, wrong, prices):
    frame = frame.copy()
    frame.loc[wrong, "price"] = prices
    assert screened(frame, all_rows=True).odd_prices is None
    odd = screened(frame).odd_prices
    return odd and [row - 1 for row in odd.rows]


@pytest.mark.parametrize(("rows", "seed"), TABLES)
@pytest.mark.parametrize("share", [0.02, 0.1, 0.3, 0.7])
@pytest.mark.parametrize("mark", [0, 1, -1, -999, 999_999, 9_999_999])
def test_a_placeholder_is_left_out_however_many_rows_have_it(mark, share, rows, seed):
    wrong = sorted(np.random.default_rng(seed + 1).permutation(rows)[: int(share * rows)])
    assert left_out(homes(rows, seed), wrong, mark) == wrong


@pytest.mark.parametrize(("mark", "spread"), [(-999, 1.5), (9_999_999.99, 1), (0, 0.4)])
def test_a_placeholder_is_found_beside_a_long_tail(mark, spread):
    wrong = list(range(3, 1000, 20))
    assert left_out(long_tailed(homes(1000), spread), wrong, mark) == wrong


def test_two_placeholders_are_both_left_out():
    wrong = list(range(20))
    assert left_out(homes(), wrong, [0, 1] * 10) == wrong


@pytest.mark.parametrize(("rows", "seed"), TABLES)
@pytest.mark.parametrize("factors", [[10], [1000], [0.001], [10, 100, 0.01], [100, 100, 100]])
def test_a_slip_is_left_out(factors, rows, seed):
    frame, wrong = homes(rows, seed), list(range(len(factors)))
    assert left_out(frame, wrong, frame.price[wrong] * factors) == wrong


def test_a_test_file_is_screened_too():
    test = homes(60, seed=1).assign(price=lambda f: f.price.where(f.index != 4, 9_999_999))
    assert screened(homes(), test=test).odd_test_prices.rows == [5]


def some(frame, every, **cells):
    """The table with other cells in every so many rows."""
    return frame.assign(
        **{name: frame[name].where(frame.index % every > 0, own) for name, own in cells.items()}
    )


REAL = {
    "claims": lambda f: some(f, 12, price=15 * f.price),
    "refunds": lambda f: some(f, 12, price=-f.price),
    "a free plan": lambda f: some(f, 10, town="free", price=0),
    "a dear plan": lambda f: some(f, 10, town="enterprise", price=5e6),
    "free under a size": lambda f: f.assign(price=f.price.where(f.area > 70, 0)),
    "zeros among small amounts": lambda f: f.assign(price=np.maximum(f.price - 170_000, 0)),
    "small whole amounts": lambda f: f.assign(price=(f.area // 25).astype(int) - 1),
    "mostly free apps": lambda f: f.assign(price=(f.rooms + 0.99).where(f.index % 5 == 0, 0)),
    "a mansion": lambda f: pd.concat([f, homes(1).assign(area=2500, price=3.9e6)]),
    "the only one of its plan": lambda f: pd.concat([f, homes(1).assign(town="Nice", price=8e6)]),
    "cheap things of their own kinds": lambda f: pd.concat(
        [f, homes(3).assign(town=["shed", "hut", "tent"], price=[900, 1900, 59])]
    ),
    "a dear kind": lambda f: pd.concat([f, homes(3).assign(town="Nice", price=[8e6, 9e6, 11e6])]),
    "both signs": lambda f: f.assign(price=f.price - 150_000),
    "a long tail": lambda f: long_tailed(f, 1),
    "a longer tail": lambda f: long_tailed(f, 2),
}


@pytest.mark.parametrize(("rows", "seed"), TABLES)
@pytest.mark.parametrize("kind", REAL)
def test_a_real_price_is_kept(kind, rows, seed):
    assert screened(REAL[kind](homes(rows, seed))).odd_prices is None


@pytest.mark.parametrize("seed", range(3))
def test_zeros_are_kept_where_most_rows_have_no_claim(seed):
    frame = long_tailed(homes(600, seed), 1)  # enough claims for the small ones to show
    assert (
        screened(frame.assign(price=frame.price.where(frame.index % 3 == 0, 0))).odd_prices is None
    )
