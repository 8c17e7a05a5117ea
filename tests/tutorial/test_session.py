from analysis.tutorial.session import LONGEST_OUTPUT, Session

ABOVE = ["import numpy as np\nX = np.ones(2)", "def total():\n    return X.sum() / n"]


def last(session, source, above=ABOVE, check=""):
    return session.run(above, source, check)[len(above)]


def test_a_listing_prints_the_same_however_often_and_whatever_ran_below():
    session, source = Session(), "X *= 2\nn = 1\nprint(total())"
    assert list(session.run(ABOVE, source)) == [0, 1, 2]
    last(session, "X = None", [*ABOVE, source])
    assert session.run(ABOVE, source) == {2: {"printed": "4.0", "error": ""}}


def test_an_edit_above_is_run_with_all_that_follows_it():
    session = Session()
    last(session, "n = 1")
    results = session.run([ABOVE[0].replace("2", "5"), ABOVE[1]], "n = 1\nfloat(total())")
    assert list(results) == [0, 1, 2] and results[2]["printed"] == "5.0"


def test_an_error_shows_only_the_readers_lines():
    assert last(Session(), "print('a')\ntotal()") == {
        "printed": "a",
        "error": "Line 2: total()\nLine 2 of a listing above: return X.sum() / n\n"
        "NameError: name 'n' is not defined",
    }
    assert last(Session(), "x = 1\nif x\n")["error"].startswith("Line 2: if x\nSyntaxError")
    assert len(last(Session(), "def f():\n    f()\nf()")["error"].splitlines()) == 5
    assert "numpy" not in last(Session(), "np.linalg.inv(np.zeros((2, 2)))")["error"]
    assert last(Session(), "raise SystemExit")["error"].endswith("SystemExit: ")


def test_long_output_is_cut_and_new_losses_are_plotted():
    printed = last(Session(), "for n in range(99_999): print(n)")["printed"]
    assert LONGEST_OUTPUT <= len(printed) < 1.01 * LONGEST_OUTPUT
    assert last(Session(), "losses = np.array([1, 100, np.inf])")["losses"] == [(0, 0), (1, 2)]
    assert "losses" not in last(Session(), "n = 1", [*ABOVE, "losses = np.ones(3)"])


def test_a_check_needs_the_name_that_it_marks():
    verdict = last(Session(), "mine = 1", check="print(my_weight)")["verdict"]
    assert verdict == "Not yet. NameError: name 'my_weight' is not defined"
