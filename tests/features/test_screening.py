import re

import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import InputError, Settings, run_study
from analysis.features.division import divide
from analysis.features.odd_prices import without_odd_prices
from analysis.reading.table import read_table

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
@pytest.mark.parametrize("mark", [1, -1, -999, 999_999, 9_999_999])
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


def with_rows(frame, *rows):
    return pd.concat([frame, *(homes(1).assign(**cells) for cells in rows)], ignore_index=True)


def is_left_out(frame, *rows):
    odd = screened(with_rows(frame, *rows)).odd_prices
    assert odd is None or odd.rows == list(range(len(frame) + 1, len(frame) + len(rows) + 1))
    return odd is not None


TOP, BOTTOM = homes().price.max(), homes().price.min()


@pytest.mark.parametrize("cells", [{"area": 90_000}, {"town": "Moon"}])
def test_a_wild_cell_makes_a_price_real_only_up_to_a_hundred_times_the_others(cells):
    assert not is_left_out(homes(), cells | {"price": 99 * TOP})
    assert is_left_out(homes(), cells | {"price": 101 * TOP})


def test_a_wild_cell_that_does_not_move_the_price_is_no_excuse():
    assert is_left_out(homes().assign(age=range(200)), {"age": 9000, "price": 20 * TOP})


def test_rows_of_a_kind_of_their_own_may_cost_any_amount():
    assert not is_left_out(homes(), *({"town": "Nice", "price": n * TOP} for n in (200, 300)))


def test_a_slip_is_over_twice_the_highest_price_or_under_a_third_of_the_lowest():
    small, large = {"area": 40}, {"area": 200}
    assert is_left_out(homes(), small | {"price": 2.05 * TOP})
    assert not is_left_out(homes(), small | {"price": 1.95 * TOP})
    assert is_left_out(homes(), large | {"price": BOTTOM / 3.1})
    assert not is_left_out(homes(), large | {"price": BOTTOM / 2.9})


def test_a_slip_is_over_three_times_what_its_row_suggests():
    assert not is_left_out(homes(), {"area": 200, "rooms": 5, "price": 2.4 * TOP})
    assert is_left_out(homes(), {"area": 200, "rooms": 5, "price": 3.1 * TOP})


@pytest.mark.parametrize(("rows", "most"), [(50, 3), (200, 5)])
def test_more_than_a_few_far_prices_are_a_kind_of_price(rows, most):
    wild = [{"price": 5e6 + 1e5 * n} for n in range(most + 1)]
    assert is_left_out(homes(rows), *wild[:most])
    assert not is_left_out(homes(rows), *wild)


@pytest.mark.parametrize("shape", [1, 1.16, 2])
def test_under_one_short_long_tailed_table_in_twenty_loses_a_real_price(shape):
    def loses_one(seed):
        prices = 100 * (1 + np.random.default_rng(seed).pareto(shape, 30))
        settings = Settings(homes(30, seed + 1000).assign(price=prices))
        return without_odd_prices(read_table(settings), settings)[1] is not None

    assert np.mean([loses_one(seed) for seed in range(200)]) < 0.05


def test_a_slip_beside_a_long_tail_must_lie_beyond_it():
    frame = long_tailed(homes(1000), 1)
    assert not is_left_out(frame, {"price": 4 * frame.price.max()})
    assert is_left_out(frame, {"price": 50 * frame.price.max()})


def with_zeros(count, rows=200):
    frame = homes(rows)
    return frame.assign(price=frame.price.where(frame.index >= count, 0))


def rows_used(frame, **options):
    return len(divide(Settings(frame, "price", **options)).whole.table.y)


def test_over_one_zero_in_twenty_is_a_question():
    assert rows_used(with_zeros(10)) == 190
    with pytest.raises(InputError, match=r"0 in 11 of 200 rows.*--zeros real.*--zeros unknown"):
        rows_used(with_zeros(11))


@pytest.mark.parametrize("count", [1, 10, 11, 140])
def test_either_answer_on_zeros_is_obeyed_however_many_there_are(count):
    frame = with_zeros(count)
    assert rows_used(frame, zeros="real") == rows_used(frame, all_rows=True) == 200
    assert rows_used(frame, zeros="unknown") == 200 - count
    assert rows_used(frame, zeros="unknown", all_rows=True) == 200 - count


def test_zeros_among_long_tailed_claims_are_a_question_too():
    frame = long_tailed(homes(600), 1.5)
    with pytest.raises(InputError, match="--zeros"):
        rows_used(frame.assign(price=frame.price.where(frame.index % 3 == 0, 0)))


def test_prices_run_through_zero_only_if_many_are_negative():
    frame = with_zeros(40).assign(price=lambda f: (f.price - 100_000).clip(0))
    frame.loc[40:44, "price"] = -1000 * np.arange(1, 6)
    with pytest.raises(InputError, match="--zeros"):
        rows_used(frame)
    frame.loc[45, "price"] = -6000
    assert rows_used(frame) == 200


def test_a_test_files_zeros_are_asked_about_and_too_few_prices_are_refused():
    with pytest.raises(InputError, match="0 in 30 of 100 rows"):
        screened(homes(), test=with_zeros(30, 100))
    with pytest.raises(InputError, match=r"9 rows.*at least 10"):
        screened(with_zeros(191), zeros="unknown")


def test_one_run_asks_about_zeros_ids_and_give_aways_at_once():
    frame = with_zeros(30).assign(
        fee=0.02 * homes().price, ref=lambda f: (f.price + noise(f, 4e4) + 5e5).astype(int)
    )
    with pytest.raises(InputError, match=r"--zeros real.*--numeric ref.*--drop fee"):
        screened(frame)


@pytest.mark.parametrize(("fees", "is_asked"), [(5, True), (8, False)])
def test_a_sum_may_leave_a_fee_from_a_short_list(fees, is_asked):
    frame = homes(400).assign(tip=lambda f: abs(noise(f, 50_000)).round(2))
    frame["total"] = frame.price + frame.tip + 9000 * (frame.index % fees)
    assert bool(screened(frame, keep="total").leaks) == is_asked


def test_a_column_for_each_month_is_one_question_whose_answers_can_be_pasted():
    random = np.random.default_rng(0)
    growth = np.cumprod(1 + random.normal(0.005, 0.004, (150, 36)), axis=1)
    frame = pd.DataFrame((random.lognormal(7, 0.4, (150, 1)) * growth).round()).add_prefix("m ")
    frame = frame.rename(columns={"m 35": "price"}).assign(town=random.choice([*"abc"], 150))
    with pytest.raises(InputError) as question:
        screened(frame)
    assert str(question.value).count("follows") == 1
    for option in ("drop", "keep"):
        answer = {option: re.findall(rf"--{option} '(.*?)'", str(question.value))}
        assert all(
            len(leak.columns) == 1
            for leak in run_study(Settings(frame, **answer)).schema.screening.leaks
        )


def test_up_to_three_copies_are_asked_about_one_by_one():
    frame = homes().assign(**{f"fee{n}": n * homes().price for n in (1, 2, 3)})
    with pytest.raises(InputError, match=r"--keep fee1\..*--keep fee2\..*--keep fee3$"):
        screened(frame)
    with pytest.raises(InputError, match="'fee1' and 3 columns like it"):
        screened(frame.assign(fee4=frame.price))


def test_a_free_plan_does_not_account_for_many_other_zeros():
    def with_other_zeros(count):
        frame = with_zeros(40 + count)
        return frame.assign(town=frame.town.where(frame.index >= 40, "free"))

    assert rows_used(with_other_zeros(10)) == 200
    with pytest.raises(InputError, match="--zeros"):
        rows_used(with_other_zeros(11))
