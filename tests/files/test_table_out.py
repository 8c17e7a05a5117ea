"""`predict --out`, in each format."""

import io
import json
import os
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from helpers import homes, run, snapshot

import analysis
from analysis.errors import InputError
from analysis.files.table_out import save_table


@pytest.mark.parametrize("name", ["priced.XLSX", "priced.parquet"])
def test_the_name_chooses_the_format(study_of, save, tmp_path, name):
    pricer, rows = study_of(homes()).pricer, homes(20, 1).assign(code="007")
    model, out = save(json.dumps(pricer.to_json()), "model.json"), tmp_path / name
    run("predict", model, save(rows, "new.csv"), "--out", out, check=True)
    if name.endswith("parquet"):
        priced = pd.read_parquet(out)
    else:
        priced = pd.read_excel(out, engine="openpyxl", dtype={"code": object})
    pd.testing.assert_frame_equal(priced[rows.columns], rows, check_dtype=False)
    np.testing.assert_allclose(priced.prediction, analysis.predict(pricer, rows).prediction)


@pytest.mark.parametrize("name", ["priced.xlsx", "priced.parquet"])
def test_stored_text_that_looks_like_numbers_stays_text(study_of, save, tmp_path, name):
    model = save(json.dumps(study_of(homes()).pricer.to_json()), "model.json")
    homes(2).assign(version=["1.10", "1.1"]).to_parquet(tmp_path / "new.parquet")
    run("predict", model, tmp_path / "new.parquet", "--out", tmp_path / name, check=True)
    read = (
        pd.read_parquet
        if name.endswith("parquet")
        else partial(pd.read_excel, engine="openpyxl", dtype=object)
    )
    priced = read(tmp_path / name)
    assert (list(priced.version), list(priced.area)) == (["1.10", "1.1"], list(homes(2).area))


def test_totals_and_placeholders_are_not_scored(study_of, save):
    model, rows = save(json.dumps(study_of(homes()).pricer.to_json()), "model.json"), homes(20, 1)
    clean = run("predict", model, save(rows, "new.csv"), check=True).stderr.splitlines()
    rows = pd.concat([rows, homes(1, 2).assign(price=99_999_999)])
    rows = pd.concat([rows, pd.DataFrame({"town": ["Total"], "price": [rows.price.sum()]})])
    *_, note, errors = run("predict", model, save(rows, "new.csv"), check=True).stderr.splitlines()
    assert "leave out 2 rows" in note and errors == clean[-1]


@pytest.mark.parametrize("name", ["priced.xls", "priced.ods"])
def test_other_spreadsheets_are_refused(save, tmp_path, name):
    done = run("predict", save("{}", "model.json"), save(homes()), "--out", tmp_path / name)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert ".xlsx" in done.stderr and not (tmp_path / name).exists()


def test_a_workbook_that_cannot_be_written_leaves_the_old_one(tmp_path):
    save_table(pa.table({"note": ["short"]}), tmp_path / "priced.xlsx")
    before = snapshot(tmp_path)
    with pytest.raises(InputError, match="characters in a cell"):
        save_table(pa.table({"note": ["long" * 10_000]}), tmp_path / "priced.xlsx")
    assert snapshot(tmp_path) == before


def test_explaining_a_wide_frame_raises_no_warning_and_keeps_its_index(study_of):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 110))).add_prefix("x")
    frame["price"] = 100 + frame.sum(axis="columns") + np.random.default_rng(1).normal(size=400)
    pricer, rows = study_of(frame, epochs=20).pricer, frame[:3].set_axis([7, 7, 2])
    with warnings.catch_warnings(action="error"):
        priced = analysis.predict(pricer, rows, explain=True)
    assert priced.shape[1] > 2 * 100 and list(priced.index) == [7, 7, 2]


@pytest.fixture
def model(study_of, save):
    return save(json.dumps(study_of(homes()).pricer.to_json()), "model.json")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize("name", ["priced.csv", "priced.xlsx", "priced.parquet"])
def test_a_full_disk_is_one_line(model, save, tmp_path, name):
    (out := tmp_path / name).symlink_to("/dev/full")
    done = run("predict", model, save(homes()), "--out", out)
    assert done.returncode == 1
    assert done.stderr == f"Error: cannot write to {out}: No space left on device\n"


@pytest.mark.parametrize(
    ("name", "rows"),
    # A long workbook fails while its rows are written, and a short one as it is put together.
    [("priced.csv", 200), ("priced.parquet", 200), ("priced.xlsx", 200), ("priced.xlsx", 2)],
)
def test_a_write_that_fails_halfway_is_one_line_and_leaves_nothing(
    model, save, tmp_path, name, rows
):
    resource = pytest.importorskip("resource")
    table, out = save(homes(rows)), save("the old one", name)
    before = snapshot(tmp_path)
    done = run(
        *("predict", model, table, "--out", out),
        preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (2000, 2000)),
        env=os.environ | {"TMPDIR": str(tmp_path), "PYTHONDONTWRITEBYTECODE": "1"},
    )
    assert (done.returncode, done.stderr) == (1, f"Error: cannot write to {out}: File too large\n")
    assert snapshot(tmp_path) == before


def test_the_draft_is_a_plain_file_beside_the_target(tmp_path, monkeypatch):
    drafts = []
    monkeypatch.setattr(
        "analysis.files.table_out.write_csv", lambda parts, file: drafts.append(Path(file.name))
    )
    save_table(pa.table({"price": [1]}), tmp_path / "priced.csv")
    (tmp_path / "plain").touch()
    assert [draft.parent for draft in drafts] == [tmp_path.resolve()]
    assert (tmp_path / "priced.csv").stat().st_mode == (tmp_path / "plain").stat().st_mode


@pytest.mark.parametrize("name", ["priced.csv", "priced.xlsx", "priced.parquet", None])
def test_a_workbooks_codes_come_out_as_shown_and_its_amounts_as_numbers(model, tmp_path, name):
    book = openpyxl.Workbook()
    book.active.append(["id", "barcode", "postcode", "fee", "area", "rooms", "town"])
    book.active.append([1234567890123456, 4006381333931, 2134, 12.5, 80, 3, "Ayr"])
    book.active["C2"].number_format, book.active["D2"].number_format = "00000", '0.00 "€"'
    book.save(tmp_path / "new.xlsx")
    out = ["--out", tmp_path / name] if name else []
    printed = run("predict", model, tmp_path / "new.xlsx", *out, check=True).stdout
    expected = ["1234567890123456", 4006381333931, "02134", 12.5]
    if name == "priced.xlsx":
        priced = pd.read_excel(tmp_path / name, engine="openpyxl", dtype=object)
    elif name == "priced.parquet":
        priced = pd.read_parquet(tmp_path / name)
    else:
        priced = pd.read_csv(tmp_path / name if name else io.StringIO(printed), dtype=str)
        expected = list(map(str, expected))
    assert priced.iloc[0, :4].tolist() == expected
