import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from analysis import fit
from analysis.core.poisson import Poisson


def prices(seed, rows=200, columns=3, strength=0.5):
    random = np.random.default_rng(seed)
    Z = random.normal(size=(rows, columns))
    y = np.exp(8 + strength * Z @ random.normal(size=columns)) * random.gamma(4, 0.25, rows)
    return Z, y * (random.random(rows) > 0.1)


def loss(X, y, theta):
    sums = X @ theta[:-1] + theta[-1]
    return np.mean(np.exp(sums) - y * sums)


def oracle(X, y):
    return sm.GLM(y, sm.add_constant(X, prepend=False), sm.families.Poisson()).fit(tol=1e-12)


@given(st.integers(0, 10**6))
def test_gradient_matches_finite_differences(seed):
    X, y = prices(seed)
    theta = np.random.default_rng(seed).normal(size=4)
    slopes = [(loss(X, y, theta + d) - loss(X, y, theta - d)) / 2e-5 for d in 1e-5 * np.eye(4)]
    np.testing.assert_allclose(Poisson(X, y).gradient(theta), slopes, rtol=1e-5, atol=1e-4)


@given(st.integers(0, 10**6), st.integers(1, 8), st.floats(0, 1))
def test_it_matches_statsmodels_in_any_units(seed, columns, strength):
    Z, y = prices(seed, 200, columns, strength)
    units = 10 ** np.random.default_rng(seed).uniform(-5, 5, columns)
    X = (Z + 100) * units
    model = fit(X, y, link="log")
    assert model.outcome == "converged" and model.determined
    np.testing.assert_allclose(model.weights * units, oracle(Z, y).params[:-1], atol=1e-5)
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=1e-7)
    assert model.losses[0] == pytest.approx(loss(X, y, model.path[0]))


@pytest.mark.parametrize("rare_rows", [0, 1, 40])
def test_a_long_table_is_right_even_where_its_sample_misleads(rare_rows):
    X, y = prices(0, 60_000)
    if rare_rows:
        X[:, 2] = np.isin(np.arange(60_000), 1 + 3 * np.arange(rare_rows))
        y[1] = 5e6
    np.testing.assert_allclose(fit(X, y, link="log").path[-1], oracle(X, y).params, atol=1e-6)


def test_a_level_whose_prices_are_all_zero_is_priced_at_zero():
    X, y = prices(1)
    X[:, 2] = np.arange(200) < 30
    y[:30] = 0
    model = fit(X, y, link="log")
    assert model.outcome == "converged" and model.predict(X[:30]).max() < 1e-6
    np.testing.assert_allclose(model.weights[:2], oracle(X[30:, :2], y[30:]).params[:2], atol=1e-6)


@pytest.mark.parametrize("wild", [1e3, -1e6, 1e12])
def test_a_wild_input_overflows_nothing(wild):
    X, y = prices(2)
    assert np.isfinite(fit(X, y, link="log").predict([[wild] * 3, [-wild] * 3])).all()
    X[0, 0] = wild
    model = fit(X, y, link="log")
    assert model.outcome == "converged"
    assert model.predict(X).mean() == pytest.approx(y.mean(), rel=1e-6)


@pytest.mark.parametrize(
    ("X", "y", "link", "advice"),
    [
        ([[1], [2]], [1, -2], "log", "negative"),
        ([[1], [2]], [0, 0], "log", "all zero"),
        ([[1], [np.nan]], [1, 2], "log", r"X\[1, 0\] is NaN"),
        ([[1], [2]], [1, 2], "logit", "link must be"),
    ],
)
def test_bad_input_is_named(X, y, link, advice):
    with pytest.raises(ValueError, match=advice):
        fit(X, y, link=link)
