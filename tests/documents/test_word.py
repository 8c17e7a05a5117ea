"""Both documents as Word files."""

import re
import zipfile
from xml.etree import ElementTree

import pytest
from helpers import ROOT, homes, run

TARGET, TABLE = '$a$ *b* "c" \\ {table}', "@x_%1 <y>.csv"


@pytest.fixture(scope="module")
def word_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("word")
    homes().rename(columns={"price": TARGET}).to_csv(folder / TABLE, index=False)
    run("render", TABLE, "--target", TARGET, "--to", "docx", cwd=folder, check=True)
    return folder / "report"


def body(file):
    return ElementTree.fromstring(zipfile.ZipFile(file).read("word/document.xml"))


def paragraphs(file):
    found = body(file).iterfind(".//{*}p")
    return ["".join(text.text or "" for text in one.iterfind(".//{*}t")) for one in found]


def test_only_word_files_are_made(word_files):
    made = sorted(
        file.name for name in ("report", "brief") for file in word_files.glob(f"{name}.*")
    )
    assert [name for name in made if name != "brief.xlsx"] == ["brief.docx", "report.docx"]


@pytest.mark.parametrize("name", ["report.docx", "brief.docx"])
def test_figures_are_described_pictures_and_tables_are_real(word_files, name):
    archive = zipfile.ZipFile(word_files / name)
    pictures = [archive.read(one) for one in archive.namelist() if one.startswith("word/media/")]
    assert pictures and all(one.startswith(b"\x89PNG") for one in pictures)
    assert all(one.get("descr") for one in body(word_files / name).iterfind(".//{*}docPr"))
    assert body(word_files / name).findall(".//{*}tblHeader")
    assert not re.search(
        r"\?@|@(fig|tbl|eq|sec)-|:::|{python}", " ".join(paragraphs(word_files / name))
    )


def test_the_paper_has_equations_and_an_answer_to_every_task(word_files):
    source = (ROOT / "report.qmd").read_text(encoding="utf-8")
    text = "\n".join(paragraphs(word_files / "report.docx"))
    assert (
        len(body(word_files / "report.docx").findall(".//{*}oMathPara"))
        >= source.count("{#eq-")
        > 0
    )
    assert len(re.findall(r"(?m)^Answer \d+\.", text)) == source.count("::: question")
    for part in text.split("Solutions to the exercises"):
        assert len(re.findall(r"(?m)^Exercise \d+\.", part)) == source.count("::: exercise")


def test_the_brief_names_its_subject_as_typed_and_has_a_date(word_files):
    title, date, *_ = paragraphs(word_files / "brief.docx")
    assert title == f"What drives {TARGET} in {TABLE}"
    assert re.fullmatch(r"\d{1,2} [A-Z][a-z]+ \d{4}", date)
