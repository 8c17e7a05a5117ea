import numpy as np
import pandas as pd
import pytest
from helpers import homes

from analysis import Settings
from analysis.features.dataset import prepare


def screened(frame, **options):
    return prepare(Settings(frame, "price", **options)).schema.screening


@pytest.mark.parametrize(
    ("name", "relation", "make"),
    [
        ("unit_cost", "product", lambda f: (f.price / f.area).round()),
        ("ppsm", "product", lambda f: (f.price / f.area).round(2).where(f.index % 3 > 0)),
        ("unit_cost", "ratio", lambda f: f.price * f.area),
        ("log_price", "copy", lambda f: np.log(f.price)),
        ("y", "copy", lambda f: np.log10(f.price)),
        ("thousands", "copy", lambda f: (f.price / 1170).round()),
        ("rate_sqft", "product", lambda f: (f.price / f.area / 10.764).round(2)),
        ("price_band", "copy", lambda f: (f.price / 50_000).round()),
        ("k_per_m2", "product", lambda f: (f.price / f.area / 1000).round(1)),
        ("net_price", "sum", lambda f: f.price - 900 * f.area),
    ],
)
def test_a_column_that_gives_the_target_away_is_left_out(name, relation, make):
    frame = homes().assign(**{name: make})
    data, clean = prepare(Settings(frame, "price")), prepare(Settings(homes()))
    assert [(leak.relation, leak.drop) for leak in data.schema.screening.leaks] == [
        (relation, name)
    ]
    assert data.schema.terms == clean.schema.terms and list(data.test.rows) == list(clean.test.rows)
    assert name in prepare(Settings(frame, "price", keep=name.upper())).train.inputs


def test_every_leak_is_found():
    frame = homes().assign(eur=lambda f: f.price * 1.17, per_m2=lambda f: f.price / f.area)
    assert {leak.drop for leak in screened(frame).leaks} == {"eur", "per_m2"}


@pytest.mark.parametrize(
    "price",
    [lambda f: 30 + 2 * f.area + 9 * f.rooms, lambda f: 3000 * f.area, lambda f: 5 + f.area],
)
def test_a_tariff_is_no_leak(price):
    assert screened(homes().assign(price=price)).leaks == []


@pytest.mark.parametrize(
    "name", ["net_weight", "total_area", "hours_per_week", "taxi_minutes", "nights", "width"]
)
@pytest.mark.parametrize("price", [lambda x, n: 80 * x, lambda x, n: 5 + 2 * x + 9 * n])
def test_a_tariff_is_no_leak_whatever_its_measure_is_called(name, price):
    frame = homes().assign(price=lambda f: price(f.area, f.rooms))
    assert screened(frame.rename(columns={"area": name})).leaks == []


def test_a_price_by_two_measures_is_no_leak():
    frame = homes().assign(price=lambda f: 8 * f.area * f.rooms)
    assert screened(frame.rename(columns={"area": "width", "rooms": "height"})).leaks == []


def test_placeholder_prices_do_not_hide_a_leak():
    frame = homes().assign(net_price=lambda f: f.price - 900 * f.area)
    frame.loc[:9, "price"] = 9_999_999
    assert [leak.drop for leak in screened(frame).leaks] == ["net_price"]


def long_tailed(rows=1000, spread=1.0, seed=0):
    noise = np.random.default_rng(seed).lognormal(0, spread, rows)
    return homes(rows).assign(price=lambda f: (f.price * noise / 100).round(2))


@pytest.mark.parametrize(
    ("frame", "wrong", "step"),
    [
        (homes(), 9_999_999, 20),
        (homes(), 999_999, 20),
        (homes(), -999, 20),
        (homes(), -999, 4),
        (homes(), -1, 200),
        (homes(), 0, 10),
        (homes(), 1, 10),
        (homes(), 2.5e8, 200),
        (homes(), 250, 200),
        (long_tailed(spread=0.7), 2.5e6, 1000),
        (long_tailed(spread=1.5), -999, 20),
        (long_tailed(), 999_999.99, 20),
    ],
)
def test_a_placeholder_or_a_slip_is_left_out_and_named(frame, wrong, step):
    frame = frame.assign(price=frame.price.where(frame.index % step != 3, wrong))
    assert screened(frame).odd_prices.rows == list(range(4, len(frame) + 1, step))
    assert prepare(Settings(frame, all_rows=True)).schema.source.rows_used == len(frame)


@pytest.mark.parametrize("mark", [-999, 9_999_999])
@pytest.mark.parametrize("rows", [10, 90])
def test_nines_are_left_out_however_many_and_whatever_their_columns_say(mark, rows):
    frame = homes()
    frame.loc[: rows - 1, ["town", "price"]] = ["Deal", mark]
    assert screened(frame).odd_prices.rows == list(range(1, rows + 1))


def test_a_test_file_is_screened_too():
    test = homes(60, seed=1).assign(price=lambda f: f.price.where(f.index != 4, 9_999_999))
    assert screened(homes(), test=test).odd_test_prices.rows == [5]


REAL = {
    "a free plan": homes().assign(
        town=lambda f: f.town.where(f.index % 15 > 0, "free"),
        price=lambda f: f.price.where(f.index % 15 > 0, 0),
    ),
    "free under a size": homes(600).assign(price=lambda f: f.price.where(f.area > 52, 0)),
    "zeros among small amounts": homes().assign(price=lambda f: np.maximum(f.price - 170_000, 0)),
    "small whole amounts": homes().assign(price=lambda f: (f.area // 25).astype(int) - 1),
    "mostly free": homes().assign(price=lambda f: f.price.where(f.index % 5 == 0, 0)),
    "a mansion": pd.concat([homes(), homes(1).assign(area=2500, price=3.9e6)]),
    "a mansion priced in nines": pd.concat([homes(), homes(1).assign(area=950, price=999_999)]),
    "a dear kind": pd.concat([homes(), homes(3).assign(town="Monaco", price=[8e6, 9e6, 11e6])]),
    "a dear plan": homes().assign(
        town=lambda f: f.town.where(f.index % 15 > 0, "enterprise"),
        price=lambda f: (f.price // 2000).where(f.index % 15 > 0, 999),
    ),
    "both signs": homes().assign(price=lambda f: f.price - 150_000),
}


@pytest.mark.parametrize("kind", REAL)
def test_a_real_price_is_kept(kind):
    assert screened(REAL[kind]).odd_prices is None


@pytest.mark.parametrize("spread", [0.5, 1, 2])
def test_a_long_tail_is_kept(spread):
    assert not any(screened(long_tailed(200, spread, seed)).odd_prices for seed in range(15))
