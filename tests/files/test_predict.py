import codecs
import io
import json
import os
import subprocess

import numpy as np
import pandas as pd
import pytest
from helpers import COMMAND, ROOT, homes, run

from analysis import InputError, Settings, predict, run_study
from analysis.documents.whole_study import study_whole
from analysis.features.dataset import prepare
from analysis.files.outputs import results, write_outputs
from analysis.reading.table import read_table, read_test_table

SAVED = ROOT / "tests/saved"


@pytest.fixture
def train(save, tmp_path):
    def model_of(frame):
        write_outputs(*study_whole(prepare(Settings(save(frame, "train.csv")))), tmp_path / "out")
        return tmp_path / "out/model.json"

    return model_of


def test_the_command_prices_as_the_model_in_memory_does(train, tmp_path):
    frame = homes()
    frame.loc[::7, "area"] = np.nan
    frame["sold"] = pd.date_range("2020-01-01", periods=200).strftime("%d/%m/%Y")
    done = run("predict", train(frame), tmp_path / "train.csv")
    priced, saved = (
        pd.read_csv(io.StringIO(done.stdout)),
        pd.read_csv(tmp_path / "out/predictions.csv"),
    )
    assert list(priced) == [*frame, "prediction", "lower", "upper", "note"]
    assert list(saved.row) == list(range(1, 201))
    limits, model = ["prediction", "lower", "upper"], run_study(Settings(frame)).pricer
    np.testing.assert_allclose(priced[limits], predict(model, frame)[limits], 1e-12)


def test_odd_rows_get_a_prediction_and_a_note(train, save):
    new = "town,rooms,area\nayr ,3,100\nOslo,3,100\nAyr,3,-1e9\nAyr,,100\n"
    priced = predict(train(homes()), save(new))
    assert (priced.lower > 0).all() and (priced.lower < priced.prediction).drop(2).all()
    assert priced.lower[2] == priced.prediction[2]  # both at the least that a price can be
    assert priced.prediction[0] == pytest.approx(212_000, rel=0.03)
    starts = ["", "town is unseen", "area is below the training range", "rooms is missing"]
    assert [
        note[: len(start) or None] for note, start in zip(priced.note, starts, strict=True)
    ] == starts


def test_positive_prices_get_no_negative_prediction(train, save):
    random = np.random.default_rng(0)
    a = random.uniform(0, 100, 200)
    b = a + random.uniform(1, 10, 200)
    model = train(pd.DataFrame({"a": a, "b": b, "price": b - a + random.uniform(0, 0.5, 200)}))
    priced = predict(model, save("a,b\n99,2\n"))
    assert 0 < priced.lower[0] <= priced.prediction[0]
    assert "lowest training price" in priced.note[0]


def test_new_rows_keep_the_training_tables_formats(train, save):
    frame = homes()
    model = train(frame.assign(area=[f"{area:.1f}k".replace(".", ",") for area in frame.area]))
    priced = predict(model, save("area;rooms;town\n120k;2;Ayr\n0,12M;2;Ayr\n"))
    assert priced.prediction[0] == pytest.approx(priced.prediction[1])
    assert list(priced.note) == ["", ""]


def test_a_missing_column_is_named(train, save):
    with pytest.raises(InputError, match="no column 'rooms'"):
        predict(train(homes()), save(homes().drop(columns="rooms")))


def test_text_never_opens_as_a_formula_and_no_column_is_lost(train, save, tmp_path):
    cells = ["=1+1", "+SUM(A1)", "-x", "@a", "-3.5", 'a,"b"', "x;=1+1", "＝é", 'y; "@b']
    new = homes(9).assign(**{"=name": cells, "note": "mine"})
    run("predict", train(homes()), save(new), "--out", tmp_path / "priced.csv", check=True)
    priced = pd.read_csv(tmp_path / "priced.csv")
    assert list(priced["'=name"]) == [
        "'=1+1",
        "'+SUM(A1)",
        "'-x",
        "'@a",
        "-3.5",
        'a,"b"',
        "x;'=1+1",
        "'＝é",
        "y;' \"@b",
    ]
    assert (tmp_path / "priced.csv").read_bytes().startswith(codecs.BOM_UTF8)
    assert set(priced["note (input)"]) == {"mine"}


def test_predict_never_overwrites_its_input(train, save):
    path = save(homes(5))
    before, done = path.read_bytes(), run("predict", train(homes()), path, "--out", path)
    assert done.returncode == 2 and path.read_bytes() == before


def test_results_keep_every_key_of_format_1(insurance):
    def keys(node, path=""):
        if isinstance(node, list | tuple):
            return {key for item in node for key in keys(item, path)}
        if isinstance(node, dict):
            return {key for name, item in node.items() for key in keys(item, f"{path}/{name}")}
        return {path}

    saved, current = json.loads((SAVED / "results-1.json").read_bytes()), results(insurance)
    assert saved["format"] == current["format"] == 1
    assert keys(saved) - keys(current) == {"/leak"}  # which `leaks` replaces


def test_new_rows_are_read_by_what_training_saw(train, save):
    model = train(homes().assign(rooms=lambda f: f.rooms > 2))
    priced = predict(model, save("area,rooms,town\n100 m,true,Ayr\n100,yes,Ayr\n100,eh,Ayr\n"))
    assert priced.prediction[0] == priced.prediction[1] < 250_000
    assert "area is in m but had no unit" in priced.note[0]
    assert ["rooms is missing" in note for note in priced.note] == [False, False, True]


def test_skipped_lines_are_reported(train, save):
    done = run("predict", train(homes()), save("area,rooms,town\n90,2,Ayr\n,,\n80,2,Ayr\n"))
    assert len(done.stdout.splitlines()) == 3 and "blank rows skipped: 1" in done.stderr


def test_a_dataframe_is_read_as_its_file_would_be(save):
    frame = homes().assign(
        area=lambda f: [f"{area:,.1f} m²" if area > 45 else None for area in f.area],
        rooms=lambda f: [rooms if rooms > 1 else "?" for rooms in f.rooms],
        town=lambda f: f.town.astype("category"),
        sold=pd.date_range("2020-01-01", periods=200, tz="+05:30"),
    )
    before = frame.copy()
    from_frame, from_file = run_study(Settings(frame)), run_study(Settings(save(frame)))
    pd.testing.assert_frame_equal(from_frame.predictions, from_file.predictions)
    pd.testing.assert_frame_equal(frame, before)


def test_a_model_in_memory_prices_a_dataframe_and_keeps_its_index():
    study = run_study(Settings(homes()))
    new = homes().tail(3).set_axis([7, 7, 2]).assign(note="mine")
    new.loc[2] = None
    priced = predict(study.pricer, new)
    pd.testing.assert_frame_equal(priced[list(homes())], new[list(homes())])
    assert list(priced.prediction)[:2] == list(predict(study.pricer, homes()).prediction)[-3:-1]
    assert list(priced["note (input)"])[:2] == ["mine"] * 2 and "missing" in priced.note[2]
    with pytest.raises(InputError, match="path or a DataFrame"):
        predict(study.pricer, [[1, 2]])


def test_study_predictions_are_the_file(train, tmp_path):
    train(homes())
    saved = pd.read_csv(tmp_path / "out/predictions.csv")
    pd.testing.assert_frame_equal(run_study(Settings(homes())).predictions, saved)


def test_a_kind_of_gap_has_its_own_effect_in_the_saved_model(train, save):
    frame = homes(400).assign(rooms=lambda f: (f.rooms + f.index % 20 / 100).astype(object))
    frame.loc[::12, "price"] += 90_000
    frame.loc[::12, "rooms"] = "Loft"
    priced = predict(train(frame), save("area,rooms,town\n100,3,Ayr\n100,Loft,Ayr\n100,,Ayr\n"))
    assert priced.prediction[1] - priced.prediction[0] == pytest.approx(90_000, rel=0.1)
    assert priced.prediction[2] == pytest.approx(priced.prediction[0], rel=0.02)
    assert "rows with Loft" in priced.note[1]


def test_predictions_carry_the_id_as_it_was_typed():
    ids = [f"00{n}" for n in range(7000, 8400, 7)]
    assert list(run_study(Settings(homes().assign(id=ids))).predictions["id"]) == ids


@pytest.mark.skipif(os.name == "nt", reason="needs links, pipes and /dev/full")
def test_out_is_written_through_a_link_or_a_pipe(train, save, tmp_path):
    arguments = "predict", train(homes()), save(homes(3)), "--out"
    link, pipe, real = tmp_path / "link.csv", tmp_path / "pipe", save("old", "real.csv")
    link.symlink_to(real)
    run(*arguments, link, check=True)
    assert link.is_symlink() and len(real.read_bytes().splitlines()) == 4
    os.mkfifo(pipe)
    with subprocess.Popen([*COMMAND, *arguments, pipe]):
        assert pipe.read_bytes() == real.read_bytes()
    assert pipe.is_fifo()


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")  # noqa: PTH110
@pytest.mark.parametrize(
    ("ending", "status", "cause"),
    [
        ("--out /dev/full", 1, "No space left"),
        ("> /dev/full", 1, "No space left"),
        (">&-", 1, "closed"),
        ("--out .", 2, "is a folder"),
        ("| head -c0; exit ${PIPESTATUS[0]}", 1, "Broken pipe"),
    ],
)
def test_a_failed_write_gets_one_plain_line(train, save, ending, status, cause):
    words = [*COMMAND, "predict", train(homes()), save(homes())]
    done = subprocess.run(
        ["bash", "-c", f'"$@" {ending}', "-", *words], capture_output=True, text=True
    )
    assert done.returncode == status
    assert [cause in line for line in done.stderr.splitlines() if "Note:" not in line] == [True]


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1252", ["Besançon", "Orléans", "Sète"]),
        ("cp1250", ["Łódź", "Plzeň", "Győr"]),
        ("koi8-r", ["Уфа", "Омск", "Тула"]),
        ("cp932", ["堺市", "津市", "柏市"]),
    ],
)
def test_one_row_in_a_code_page_finds_its_level_in_a_model_from_unicode(save, encoding, towns):
    frame = homes().replace(dict(zip(["Ayr", "Bath", "Cork"], towns, strict=True)))
    pricer = run_study(Settings(frame)).pricer
    for town in towns:
        row = frame[frame.town == town].head(1)
        saved = save(row.to_csv(index=False).encode(encoding))
        priced = predict(pricer, saved)
        assert (priced.town[0], priced.note[0]) == (town, "")
        assert priced.prediction[0] == predict(pricer, row).prediction.iloc[0]
        tested = read_test_table(saved, read_table(Settings(frame)), Settings(frame))
        assert tested.values["town"].labels == [town]
