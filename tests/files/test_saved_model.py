import json
import subprocess
import sys

import pytest
from helpers import COMMAND, ROOT

from analysis import InputError, limits, predict
from analysis.files.saved_model import load_pricer

SAVED = ROOT / "tests/saved"
ROW = "age,sex,bmi,children,smoker,region\n19,female,27.9,0,yes,southwest"
FORMAT_2_PRICES = [17766.41863774, 16194.13362599, 31376.05645459]
FORMAT_3_PRICES = [17790.567122, 16521.777267, 27479.940506]


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return all(holds(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


def test_format_1_opens_whole_and_prices_as_it_did(save):
    path = SAVED / "model-1.json"
    old = json.loads(path.read_bytes())
    old |= {"format": 4, "transform": old["link"], "link": "identity"}
    assert holds(load_pricer(path).to_json(), old)
    priced = predict(path, save(ROW + "\n64,male,53.13,5,no,northeast\n90,male,70,9,no,northeast"))
    assert list(priced.iloc[1, -4:-1]) == list(priced.iloc[2, -4:-1])  # it followed no trend
    expected = [17797.86506213, 15719.04016074, 29259.82464028]
    assert list(priced.loc[0, ["prediction", "lower", "upper"]]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{", "damaged"),
        ('{"format": 1}', "experiment"),
        ('{"format": 99}', "upgrade"),
        ("[]", "damaged"),
    ],
)
def test_what_is_no_model_is_refused(save, text, cause):
    with pytest.raises(InputError, match=cause):
        load_pricer(save(text, "model.json"))


@pytest.mark.parametrize(
    ("where", "value"),
    [
        (("intercept",), "12"),
        (("intercept",), float("nan")),
        (("floor",), []),
        (("features", 0, "low"), 1e9),
        (("features", 0, "fill"), float("inf")),
        (("features", 1, "pool"), 99),
        (("features", 1, "levels"), [1, 2]),
        (("columns", 0, "role"), "categorical"),
        (("columns", 0, "name"), "other"),
        (("columns", 0, "number", "factor"), 0),
        (("terms", 0, "factors"), []),
        (("terms", 0, "factors", 0, "shape"), "cube"),
        (("terms", 0, "factors", 0, "shape"), "gap"),
        (("terms", 0, "factors", 0, "column"), "height"),
        (("interval", "below"), 5.0),
        (("link", "log"), "no"),
    ],
)
def test_an_edit_that_breaks_the_model_is_refused_in_one_line(save, where, value):
    model = node = json.loads((SAVED / "model-1.json").read_bytes())
    for key in where[:-1]:
        node = node[key]
    node[where[-1]] = value
    with pytest.raises(InputError, match="damaged") as refusal:
        load_pricer(save(json.dumps(model), "model.json"))
    assert "\n" not in str(refusal.value)


@pytest.mark.skipif(sys.platform != "linux", reason="needs ulimit")
@pytest.mark.parametrize("kind", ["nested", "huge", "crowded"])
def test_a_monstrous_model_is_refused_under_a_memory_cap(save, kind):
    text = {
        "nested": "[" * 1_000_000,
        "huge": " " * (limits.MODEL_BYTES + 1),
        "crowded": '{"format": 1, "terms": [' + "[]," * (limits.MODEL_BYTES // 3 - 20) + "[]]}",
    }[kind]
    words = [*COMMAND, "predict", save(text, "model.json"), save(ROW)]
    capped = ["bash", "-c", 'ulimit -d 1000000; "$@"', "-", *words]
    done = subprocess.run(capped, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)


def test_format_2_opens_whole_and_prices_as_it_did(save):
    path = SAVED / "model-2.json"
    old = json.loads(path.read_bytes()) | {"format": 4}
    for category in (one for one in old["features"] if "levels" in one):
        del category["commonest"]  # it now leads `ranked`, which every category has
    old["features"][1]["ranked"], old["features"][4]["ranked"] = ["male", "female"], ["no", "yes"]
    assert holds(load_pricer(path).to_json(), old)
    priced = predict(path, save(ROW))
    assert list(priced.loc[0, ["prediction", "lower", "upper"]]) == pytest.approx(FORMAT_2_PRICES)
    edge, far = (
        predict(path, save(ROW.replace("19,", age))).prediction[0] for age in ("64,", "640,")
    )
    assert edge == far  # past its reach, it went back to the edge


@pytest.mark.parametrize(
    "edit",
    [
        lambda part: part["weights"].pop(),
        lambda part: part["axes"][0].update(size=10**12),
        lambda part: part["axes"][0].update(kind="words"),
        lambda part: part["axes"][0]["knots"].reverse(),
        lambda part: part["axes"].clear(),
    ],
)
def test_a_broken_part_is_refused(save, edit):
    model = json.loads((SAVED / "model-2.json").read_bytes())
    edit(next(part for part in model["parts"] if part["axes"][0]["kind"] == "curve"))
    with pytest.raises(InputError, match="damaged"):
        load_pricer(save(json.dumps(model), "model.json"))


def test_a_ranking_that_does_not_start_with_the_one_hot_levels_is_refused(save):
    model = json.loads((SAVED / "model-2.json").read_bytes())
    model["features"][5]["ranked"][0] = "elsewhere"
    with pytest.raises(InputError, match="'region' is unsound"):
        load_pricer(save(json.dumps(model), "model.json"))


def test_format_3_opens_whole_and_prices_as_it_did(save):
    path = SAVED / "model-3.json"
    assert holds(load_pricer(path).to_json(), json.loads(path.read_bytes()) | {"format": 4})
    priced = predict(path, save(ROW))
    assert list(priced.loc[0, ["prediction", "lower", "upper"]]) == pytest.approx(FORMAT_3_PRICES)
