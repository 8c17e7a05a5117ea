import numpy as np
import pytest

from analysis import (
    conjugate,
    falling_rate,
    fit,
    fixed_rate,
    iterate,
    measure,
    minibatches,
    momentum,
    standardise,
    warmup,
    worst_group,
)

X, Y = warmup.load()
BOWL, BOTTOM = measure(X, Y), fit(X, Y).path[-1]


def test_momentum_follows_its_equation():
    path = iterate(BOWL.gradient, np.zeros(3), momentum(0.01, 0.9), 5)
    steps = np.diff(path, axis=0)
    np.testing.assert_allclose(steps[0], -0.01 * BOWL.gradient(path[0]))
    np.testing.assert_allclose(steps[4], 0.9 * steps[3] - 0.01 * BOWL.gradient(path[4]))


def test_an_epoch_of_minibatches_averages_to_the_whole_gradient():
    gradient, theta = minibatches(X, Y, 50), np.array([1.0, -2.0, 0.5])
    epoch = [gradient(theta) for _ in range(20)]
    np.testing.assert_allclose(np.mean(epoch, axis=0), BOWL.gradient(theta))
    assert not np.allclose(epoch[0], gradient(theta))
    with pytest.raises(ValueError, match="size"):
        minibatches(X, Y, 0)


def test_minibatches_settle_only_if_the_rate_falls():
    def wander(rule):
        path = iterate(minibatches(X, Y, 10), BOTTOM, rule, 10_000)
        return (BOWL.loss(path[-500:]) - BOWL.loss(BOTTOM)).mean()

    assert wander(falling_rate(0.02, 500)) < wander(fixed_rate(0.02)) / 10


def test_conjugate_steps_stay_at_the_bottom_once_they_reach_it():
    H, bottom = np.array([[2.0, 1.0], [1.0, 3.0]]), np.array([0.1, -0.7])
    path = iterate(lambda theta: H @ (theta - bottom), np.zeros(2), conjugate(H), 7)
    np.testing.assert_allclose(path[2:], np.tile(bottom, (6, 1)))


@pytest.mark.parametrize(
    "use",
    [
        lambda X, y: minibatches(X, y, 2),
        lambda X, y: minibatches(np.ones((3, 1)), X[:, 0], 2),
        lambda X, y: standardise(y[:, None]).apply(X),
        worst_group,
        lambda X, y: worst_group(np.ones((3, 1)), X[:, 0]),
    ],
)
def test_a_nan_is_refused_with_its_place(use):
    with pytest.raises(ValueError, match=r"\[1(, 0)?\] is NaN"):
        use(np.array([[1.0], [np.nan], [3.0]]), np.arange(3.0))
