"""The calculator, in a browser, against `analysis.predict`."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, homes
from playwright.sync_api import expect

from analysis import Settings, predict, run_study
from analysis.brief.calculator import choices
from analysis.brief.calculator.controls import LEADING
from analysis.brief.calculator.page import calculator_html, describe
from analysis.documents.paper import Paper
from analysis.documents.stage import FIGURES, Stage
from analysis.features.dataset import prepare
from analysis.models.attempt import TrainingRows
from analysis.models.experiments import EXPERIMENTS
from analysis.models.intervals import calibrate
from analysis.models.pricer import Pricer

ROWS, TOLERANCE = 200, 0.005
HOSTILE = "</script><img src=x onerror=alert(1)> {{< env HOME >}} `x`"

# Fills in each row as a reader would, and reads the answer.
FILL = """(rows) => rows.map((row) => {
  const form = document.querySelector("form.calculator");
  for (const [at, text] of row) {
    const input = document.getElementById(`calculator-${at}`);
    if (input.tagName === "SELECT") {
      const option = [...input.options].find((one) => one.text === (text || "(blank)"));
      input.value = (option ?? input.options[input.length - 1]).value;
      if (!option && input.nextSibling.tagName === "INPUT") input.nextSibling.value = text;
    } else input.value = text;
  }
  form.dispatchEvent(new Event("input"));
  const shown = [...form.querySelectorAll("output data")];
  const bars = [...form.querySelectorAll("li[data-reason]")];
  return {
    prices: shown.map((one) => Number(one.value)),
    texts: shown.map((one) => one.textContent),
    base: Number(form.querySelector("li data").value),
    reasons: bars.map((bar) => [bar.dataset.reason, Number(bar.querySelector("data").value)]),
  };
})"""


def flats(rows=1200):
    """A place with its coordinates, two dates, a season, a switch and gaps."""
    random = np.random.default_rng(1)
    district, area = random.integers(0, 12, rows), random.uniform(40, 200, rows).round()
    sold = pd.Timestamp("2021-01-01") + pd.to_timedelta(random.integers(0, 1095, rows), "D")
    wait, lift = random.integers(5, 120, rows), random.random(rows) < 0.3
    garden = np.where(random.random(rows) < 0.2, np.nan, random.uniform(0, 300, rows).round())
    logs = 0.08 * district + 0.002 * (sold - sold.min()).days / 7 - 0.002 * wait + 0.2 * lift
    logs += 0.1 * np.sin(sold.month * np.pi / 6) + np.nan_to_num(garden / 1000, nan=-0.2)
    return pd.DataFrame(
        {
            "district": [f"Ward {chr(65 + n)}" for n in district],
            "lat": (47 + district / 10 + random.normal(0, 0.01, rows)).round(5),
            "long": (-122 + district % 3 / 10 + random.normal(0, 0.01, rows)).round(5),
            "area": area,
            "garden": garden,
            "lift": lift,
            "listed": (sold - pd.to_timedelta(wait, "D")).strftime("%Y-%m-%d"),
            "sold": sold.strftime("%Y-%m-%d"),
            "price": (2000 * area * np.exp(logs + random.normal(0, 0.05, rows))).round(),
        }
    )


def cars(rows=1500):
    """Many names whose words matter, free text, and text that must stay private or stay text."""
    random = np.random.default_rng(2)
    make, trim, line = (random.integers(0, n, rows) for n in (6, 4, 8))
    makes = np.array(["Alder", "Birch", "Cedar", "Damson", "Elm", "Fir"])
    trims = np.array(["base", "plus", "sport", "luxe"])
    age, state = random.integers(0, 15, rows), random.integers(0, 3, rows)
    seller = random.integers(0, 4, rows)
    sellers = np.array(["Dealer", "Owner", "ann@example.com", HOSTILE], dtype=object)[seller]
    sellers[-3:] = "Zebedee Quill"
    fillers = random.choice([f"{a}{b}ing" for a in "bcdfgh" for b in ("ak", "ol", "um")], (rows, 5))
    states = np.array(["dented", "tidy", "immaculate"])[state]
    logs = 0.2 * make + 0.15 * trim - 0.08 * age + 0.1 * seller + 0.15 * state
    return pd.DataFrame(
        {
            "name": [
                f"{a} {b} v{c}" for a, b, c in zip(makes[make], trims[trim], line, strict=True)
            ],
            "age <b>": age,
            "seller": sellers,
            "advert": [
                f"{word.title()}, {' '.join(more)}. Write to bob{at}@example.com"
                for at, (word, more) in enumerate(zip(states, fillers, strict=True))
            ],
            "price": (9000 * np.exp(logs + random.normal(0, 0.06, rows))).round(),
        }
    )


def power(rows=1500):
    """Hours, negative prices, and a pair of numbers that act together."""
    random = np.random.default_rng(3)
    when = pd.date_range("2024-03-01 01:00", periods=rows, freq="h")
    wind, load = random.uniform(0, 40, rows).round(1), random.uniform(-20, 70, rows).round(1)
    price = (
        25 * np.sin(when.hour * np.pi / 12) - 15 * (when.day_of_week > 4) + load * (3 - wind / 12)
    )
    return pd.DataFrame(
        {
            "when": when.strftime("%Y-%m-%d %H:%M"),
            "wind": wind,
            "load": load,
            "price": (price + random.normal(0, 2 + wind / 8)).round(2),
        }
    )


def studied(frame):
    return run_study(Settings(frame, "price")), frame


@pytest.fixture(scope="module")
def tables(insurance):
    made_up = {make.__name__: studied(make()) for make in (flats, cars, power)}
    return made_up | {"insurance": (insurance, pd.read_csv(ROOT / "data/insurance.csv"))}


@pytest.fixture
def opened(browser):
    """Opens a study's calculator with no network. An error in its script fails the test."""
    context, errors = browser.new_context(offline=True), []

    def open_page(study):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.set_content(f"<!doctype html>{calculator_html(study, ROOT / 'assets')}")
        assert not errors
        expect(page.locator("output")).to_be_visible()
        return page

    yield open_page
    context.close()
    assert not errors


def typed(control, cell):
    if pd.isna(cell):
        return ""
    if control["kind"] == "switch":
        return "yes" if cell else "no"
    return str(cell).replace(" ", "T") if control["kind"] == "date" else str(cell)


def assert_agrees(page, study, rows):
    controls = list(enumerate(describe(study)["controls"]))
    cells = rows.to_dict("records")
    found = page.evaluate(
        FILL, [[[at, typed(one, row[one["name"]])] for at, one in controls] for row in cells]
    )
    wanted = predict(study.pricer, rows, explain=True)
    prices = wanted[["prediction", "lower", "upper"]].dropna(axis="columns").to_numpy()
    np.testing.assert_allclose([one["prices"] for one in found], prices, rtol=TOLERANCE)
    texts = [[text.replace("−", "-").replace("$", "") for text in one["texts"]] for one in found]
    shown = [[float(text.replace(",", "")) for text in row] for row in texts]
    np.testing.assert_allclose(shown, prices, rtol=TOLERANCE)
    for one, (_, row) in zip(found, wanted.iterrows(), strict=True):
        size = max(abs(row.base), abs(row.prediction))
        assert one["base"] == pytest.approx(row.base, rel=TOLERANCE)
        bars = sum(value for _, value in one["reasons"])
        assert bars == pytest.approx(row.prediction - row.base, abs=TOLERANCE * size / 5)
        for name, value in one["reasons"]:
            assert not name or value == pytest.approx(row[f"effect: {name}"], rel=TOLERANCE)


def on_offer(frame):
    """The rows that the form can describe: it cannot name a rare or a private level."""
    for name in {"name", "seller"} & set(frame):
        frame = frame[(frame.groupby(name)[name].transform("size") >= 5)]
        frame = frame[~frame[name].str.contains("@")]
    return frame.head(ROWS)


@pytest.mark.parametrize("name", ["insurance", "flats", "cars", "power"])
def test_it_prices_and_explains_as_predict_does(opened, tables, name):
    study, frame = tables[name]
    rows = on_offer(frame)
    assert len(rows) == ROWS
    assert_agrees(opened(study), study, rows)


@pytest.mark.parametrize("name", ["insurance", "flats", "cars", "power"])
def test_it_agrees_on_blanks_new_levels_and_values_out_of_range(opened, tables, name):
    study, frame = tables[name]
    rows, random = on_offer(frame).copy(), np.random.default_rng(0)
    for control in describe(study)["controls"]:
        column, odd = control["name"], random.random(ROWS) < 0.25
        if control["kind"] == "number":
            widths = random.uniform(-4, 4, ROWS) * (rows[column].max() - rows[column].min())
            moved = (rows[column] + widths + 0.123).round(3)
            rows[column] = rows[column].mask(odd, moved).mask(random.random(ROWS) < 0.1)
        elif control["kind"] == "list":
            rows[column] = rows[column].mask(odd, "Cedar LUXE, immaculate.")
        elif control["kind"] == "date":
            rows[column] = rows[column].mask(odd, "2025" + rows[column].str[4:])
    assert_agrees(opened(study), study, rows)


@pytest.mark.parametrize(
    "kind", ["baseline", "scaled", "log", "log_smeared", "log_link", "grouped", "log_grouped"]
)
def test_it_serves_every_kind_of_model(opened, tables, kind):
    study, frame = tables["insurance"]
    data = prepare(Settings())
    training, sample = TrainingRows.of_whole(data), data.whole.sample
    trainer = next(one.train for one in EXPERIMENTS if one.id == kind)
    model = training.guarded(training.run(trainer).model)
    interval = calibrate(sample, model(sample.inputs), model, sample)
    pricer = Pricer.of(kind, model, interval, sample, data.table)
    study, rows = replace(study, pricer=pricer), frame.head(ROWS).copy()
    rows.loc[::7, "region"] = "abroad"
    if pricer.formula.columns:
        rows.loc[::5, "age"] += 40
    assert_agrees(opened(study), study, rows)


def test_on_a_wide_table_the_small_reasons_add_up_and_most_controls_are_folded(opened):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(0, 1, (600, 60)).round(2)).add_prefix("x")
    price = 10_000 + frame @ random.normal(0, 5, 60) + random.normal(0, 1, 600)
    study, frame = studied(frame.assign(price=price))
    page = opened(study)
    assert page.locator("label:visible").all_text_contents() == study.ranking[:LEADING]
    assert_agrees(page, study, frame.head(ROWS))


def test_a_model_with_no_interval_says_so(opened):
    study, frame = studied(homes(14))
    assert study.pricer.interval is None
    assert_agrees(page := opened(study), study, frame)
    expect(page.locator("output")).to_contain_text("too few rows to give a range")


def test_it_opens_on_the_usual_item_as_of_the_latest_date(opened, tables):
    study, frame = tables["insurance"]
    price = opened(study).locator("output data").first.get_attribute("value")
    base = predict(study.pricer, frame.head(1), explain=True).base[0]
    assert float(price) == pytest.approx(base, rel=TOLERANCE)

    study, frame = tables["flats"]
    page = opened(study)
    listed, sold = (
        page.get_by_label(name, exact=True).input_value() for name in ("listed", "sold")
    )
    # The model keeps one of the two dates, and the time between them.
    assert listed < sold and (listed == frame.listed.max() or sold == frame.sold.max())
    expect(page.locator(".calculator-note")).to_have_count(0)

    study, frame = tables["power"]
    expect(opened(study).get_by_label("when")).to_have_value(frame.when.max().replace(" ", "T"))


def test_it_answers_as_the_reader_types_and_says_what_is_wrong(opened, insurance):
    page = opened(insurance)
    output, age = page.locator("output"), page.get_by_label("age", exact=True)
    at_first = output.text_content()
    assert page.locator("label").first.text_content() == insurance.drivers[0].column
    page.get_by_label("smoker").select_option(label="yes")
    expect(page.locator("li[data-reason=smoker]")).to_contain_text("smoker yes+$")
    for text, words in {
        "90": "Outside the table’s range, 18 to 64",
        "": "Blank, so taken as 39",
        "40,5": "Read as 40.5",
        "1,200": "Read as 1200",
        "1e999": "Type a number",
        "forty": "Type a number",
    }.items():
        age.fill(text)
        expect(page.locator(f"#{age.get_attribute('aria-describedby')}")).to_contain_text(words)
    expect(output).to_contain_text("No price yet: check age")
    expect(page.locator(".calculator-reasons")).to_be_hidden()
    page.get_by_role("button", name="Reset").click()
    expect(output).to_have_text(at_first)


def test_a_blank_date_asks_for_one(opened, tables):
    page = opened(tables["power"][0])
    page.get_by_label("when").fill("")
    expect(page.locator("output")).to_contain_text("No price yet: check when")


def test_a_place_brings_the_mean_of_its_coordinates(opened, tables):
    study, frame = tables["flats"]
    page = opened(study)
    at_first = page.locator("output").text_content()
    page.get_by_label("district").select_option(label="Ward K")
    lat = float(page.get_by_label("lat", exact=True).input_value())
    assert lat == pytest.approx(frame.lat[frame.district == "Ward K"].mean(), abs=1e-3)
    expect(page.locator("output")).not_to_have_text(at_first)


def test_coordinates_are_a_location_and_noughts_and_ones_a_switch(opened):
    frame = flats().drop(columns=["district", "listed", "sold"])
    page = opened(studied(frame.assign(lift=frame.lift.astype(int)))[0])
    page.get_by_label("lift").select_option(label="yes")
    page.get_by_label("lat", exact=True).fill("48")
    expect(page.locator("li[data-reason='lat']")).to_contain_text("location")


def test_a_place_with_few_rows_gives_no_coordinates_away(opened, tables):
    study, _ = tables["flats"]
    page = opened(
        replace(study, shown_train=study.shown_train[:2], shown_test=study.shown_test[:2])
    )
    lat = page.get_by_label("lat", exact=True)
    at_first = lat.input_value()
    for ward in "ABCDEFGHIJKL":
        page.get_by_label("district").select_option(label=f"Ward {ward}")
        expect(lat).to_have_value(at_first)
    expect(page.locator("form")).to_contain_text("taken from the usual item")


def test_a_total_brings_its_parts(opened):
    random = np.random.default_rng(0)
    down, up = random.integers(40, 120, 600), random.integers(10, 90, 600)
    frame = pd.DataFrame({"total": down + up, "down": down, "up": up})
    frame.loc[:2, "total"] += 9  # or one of the three would be dropped, as redundant
    page = opened(studied(frame.assign(price=30 * down + 10 * up + random.normal(0, 50, 600)))[0])

    def parts():
        return sum(
            float(page.get_by_label(name, exact=True).input_value()) for name in ("down", "up")
        )

    before, total = parts(), page.get_by_label("total", exact=True)
    total.fill(str(float(total.input_value()) + 30))
    assert parts() - before == pytest.approx(30, abs=1)


def test_the_page_holds_nothing_private_and_text_stays_text(opened, tables):
    study, frame = tables["cars"]
    html, page = calculator_html(study, ROOT / "assets"), opened(study)
    counts = frame.name.value_counts()
    rare = counts.index[counts < 5]
    assert len(rare)
    for private in ("example", "bob1", "zebedee", "quill", "{{<", *rare.str.lower()):
        assert private not in html.lower()
    assert "\\n" not in json.dumps(describe(study))  # nor a digest, which could confirm a guess
    page.get_by_label("seller").select_option(label=HOSTILE)
    expect(page.get_by_label("age <b>")).to_be_visible()
    expect(page.locator("img")).to_have_count(0)


def test_a_long_list_is_cut_and_says_so(opened, tables, monkeypatch):
    monkeypatch.setattr(choices, "MOST_LEVELS", 60)
    page = opened(tables["cars"][0])
    expect(page.get_by_label("name", exact=True).locator("option")).to_have_count(60 + 1)
    expect(page.locator("form")).to_contain_text("rarer ones are not listed")


@pytest.mark.parametrize("name", ["flats", "cars", "power"])
def test_it_fits_a_phone_and_is_not_printed(opened, tables, name):
    page = opened(tables[name][0])
    page.set_viewport_size({"width": 390, "height": 800})
    page.evaluate("document.querySelector('details').open = true")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    page.emulate_media(media="print")
    expect(page.locator("form")).to_be_hidden()


def test_the_section_is_only_for_a_web_page(insurance, tmp_path):
    stage = Stage(tmp_path)
    stage.clear()
    stage.gather_assets()
    (tmp_path / "wording").symlink_to(ROOT / "wording")
    section = str(Paper(insurance, tmp_path, ["brief"]).calculator())
    assert section.startswith(':::: {.content-visible when-format="html"}\n# Price an item')
    assert "<output" in (tmp_path / FIGURES / "calculator.html").read_text(encoding="utf-8")
