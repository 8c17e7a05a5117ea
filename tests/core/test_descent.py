import json
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis import descend, fit, measure, spectrum
from analysis.core import loop, warmup
from analysis.tutorial.listing import source_of

problems = st.tuples(st.integers(0, 10**6), st.integers(1, 60), st.integers(1, 6))


def make(seed, rows=50, columns=3):
    random = np.random.default_rng(seed)
    X = random.normal(
        random.normal(0, 3, columns), random.uniform(0.1, 9, columns), (rows, columns)
    )
    return X, X @ random.normal(size=columns) + random.normal(4, 1, rows)


def loss(X, y, theta):
    return np.mean((X @ theta[:-1] + theta[-1] - y) ** 2) / 2


def row_by_row(X, y, rate, epochs):
    theta, path = np.zeros(X.shape[1] + 1), []
    for _ in range(epochs + 1):
        path.append(theta)
        rows = (np.append(x, 1) for x in X)
        gradient = sum((x @ theta - target) * x for x, target in zip(rows, y, strict=True))
        theta = theta - rate * gradient / len(y)
    return np.array(path)


@given(problems)
def test_gradient_matches_finite_differences(problem):
    X, y = make(*problem)
    run = descend(X, y, 1e-4, 3)
    theta, nudges = run.path[-1], 1e-4 * np.eye(X.shape[1] + 1)
    slopes = [(loss(X, y, theta + d) - loss(X, y, theta - d)) / 2e-4 for d in nudges]
    np.testing.assert_allclose(run.gradient, slopes, rtol=1e-6, atol=1e-6)


@given(problems, st.floats(0.01, 0.99))
def test_iterates_and_losses_match_a_row_by_row_loop(problem, share):
    X, y = make(*problem)
    rate = share * spectrum(measure(X, y)).limit
    run, path = descend(X, y, rate, 15), row_by_row(X, y, rate, 15)
    np.testing.assert_allclose(run.path, path, rtol=1e-9, atol=1e-11)
    np.testing.assert_allclose(run.losses, [loss(X, y, t) for t in path[:-1]], 1e-7, 1e-12)


@pytest.mark.parametrize("order", ["C", "F"])
def test_blocks_add_up_to_the_whole(order):
    X, y = make(0, rows=5000)
    ones = np.column_stack([X, np.ones(5000)])
    bowl = measure(np.asarray(X, order=order), y)
    np.testing.assert_allclose(bowl.H, ones.T @ ones / 5000)
    np.testing.assert_allclose(bowl.g, ones.T @ y / 5000)


@given(problems)
def test_stability_limit_from_both_sides(problem):
    X, y = make(*problem)
    limit = spectrum(measure(X, y)).limit
    under, over = descend(X, y, 0.99 * limit, 3000), descend(X, y, 1.01 * limit, 3000)
    assert under.outcome != "diverged" and under.epochs == 3000
    assert (np.diff(under.losses) <= 1e-9 * under.losses[0]).all()
    assert over.outcome == "diverged" and over.epochs < 3000
    assert over.losses[-2] <= 1e12 * over.losses[0] < over.losses[-1]


@pytest.mark.parametrize("rate", [1, 1e100, 1e308])
def test_divergence_is_a_finite_result(rate):
    run = descend(*make(1), rate, 100)
    assert run.outcome == "diverged"
    assert np.isfinite([*run.weights, run.intercept, *run.gradient, *run.losses]).all()


def test_a_flat_loss_is_not_convergence():
    X, y = make(2)
    X = X * [1, 1, 1e-6]
    run = descend(X, y, spectrum(measure(X, y)).limit / 2, 20_000)
    assert run.losses[-2] - run.losses[-1] < 1e-9 * run.losses[-1]
    assert run.outcome == "epoch_limit"


def test_loss_keeps_its_digits_on_a_near_perfect_fit():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    y = X @ [1e3, 2e3] + 1e4 + random.normal(0, 1e-6, 200)
    run = descend(X, y, 0.5, 300)
    assert run.outcome == "converged" and run.losses.min() >= 0
    assert run.losses[-1] == pytest.approx(loss(X, y, run.path[-1]), rel=1e-4, abs=0)


def test_published_run(reference):
    expected = json.loads((reference / "reference/expected.json").read_text())["prj2data1"]
    table = np.loadtxt(reference / "reference/prj2data1.csv", delimiter=",")
    run = descend(table[:, :2], table[:, 2], 0.01, 1800)
    for epoch, value in expected["loss_at_epoch"].items():
        assert round(run.losses[int(epoch)], 6) == value
    assert run.weights.round(8).tolist() == expected["weights"]
    assert run.intercept == pytest.approx(expected["intercept"], abs=1e-12)


@pytest.mark.parametrize("train", [descend, fit])
@pytest.mark.parametrize(
    ("X", "y", "advice"),
    [
        ([1, 2], [1, 2], "reshape"),
        ([[1], [2]], [[1], [2]], "ravel"),
        ([[1], [2]], [1, 2, 3], "one value for each row"),
        (np.empty((0, 2)), [], "empty"),
        ([[1], [np.nan]], [1, 2], r"X\[1, 0\] is NaN"),
        ([[1], [2]], [np.inf, 2], r"y\[0\] is NaN or infinite"),
        ([["a"], ["b"]], [1, 2], "encode"),
        ([[1e200], [-1e200]], [1, 2], "too large"),
    ],
)
def test_bad_arrays_say_what_to_change(train, X, y, advice):
    with pytest.raises(ValueError, match=advice):
        train(X, y)


@pytest.mark.parametrize(
    "options", [{"learning_rate": r} for r in (0, -1, np.nan, np.inf)] + [{"epochs": 0.5}]
)
def test_bad_settings_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        descend(*make(0), **options)


@pytest.mark.parametrize("train", [fit, lambda X, y: descend(X, y, 0.02, 20_000)])
def test_integers_and_a_constant_column_work_and_are_left_alone(train):
    X = np.array([[0, 3], [1, 3], [2, 3], [5, 3]], dtype=np.int8)
    y = 2 * X[:, 0] + 1
    X.flags.writeable = y.flags.writeable = False
    run = train(X, y)
    np.testing.assert_allclose(run.predict(X), y)
    assert run.outcome == "converged" and not run.determined


def test_the_core_loads_numpy_alone():
    code = (
        "import sys, analysis; analysis.fit([[1], [2]], [1, 2]);"
        "print({'pandas', 'matplotlib', 'pyarrow', 'sklearn', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_the_papers_loop_and_the_fast_one_walk_the_same_path():
    X, y = warmup.load()
    w, b, losses = loop.descend(X, y, 0.01, 300)
    run = descend(X, y, 0.01, 300)
    np.testing.assert_allclose([*w, b], run.path[-1], rtol=1e-10)
    np.testing.assert_allclose(losses, run.losses, rtol=1e-9)
    listed = {"np": np}
    exec(source_of(loop.descend).text.split("\n", 1)[1].removesuffix("```"), listed)
    assert list(listed["descend"](X, y, 0.01, 300)[2]) == list(losses)


def test_what_travels_to_a_student_needs_numpy_alone(tmp_path):
    np.savez(tmp_path / "features.npz", X=[[1]], y=[1], X_test=[[1]], y_test=[1], names=["x"])
    code = """if True:
        import sys
        import numpy.random
        before = set(sys.modules)
        import analysis
        analysis.fit(*analysis.warmup.load()), analysis.check, analysis.load("features.npz")
        loaded = {name.partition(".")[0] for name in set(sys.modules) - before}
        loaded -= {*sys.stdlib_module_names, "numpy"}
        print(sorted(loaded), "analysis.settings" in sys.modules)
    """
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout == "['analysis'] False\n", done.stderr
