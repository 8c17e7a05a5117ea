"""A sign is told from the letter that another code page has in its place."""

import pytest

from analysis import Settings
from analysis.reading.table import read_new_rows, read_table


def sales(amount="{}", name="price", towns=("Ayr", "Bath")):
    rows = (f"{towns[n % len(towns)]},{amount.format(100 + 7 * n)}\n" for n in range(30))
    return f"town,{name}\n{''.join(rows)}"


@pytest.mark.parametrize("towns", [("Ayr", "Bath"), ("Café", "Bath")])
@pytest.mark.parametrize(
    "amount", ["£{}", "£ {}", "{} £", "¥{}", "€{}", "{}¢", "{} m²", "{} m³", "{}°C", "{}½"]
)
def test_a_sign_beside_an_amount(save, amount, towns):
    path = save(sales(amount, towns=towns).encode("cp1252"))
    sheet = read_new_rows([], Settings(path)).sheet
    assert sheet.cells("price").texts[0].as_py() == amount.format(100)


@pytest.mark.parametrize("towns", [("Ayr", "Bath"), ("Café", "Bath")])
@pytest.mark.parametrize("name", ["Price (£)", "Price in ¥", "Price (£k)", "Price per m²"])
def test_a_sign_in_a_name(save, name, towns):
    table = read_table(Settings(save(sales(name=name, towns=towns).encode("cp1252"))))
    assert (table.target.name, table.source.encoding) == (name, "cp1252")


@pytest.mark.parametrize(
    ("encoding", "amount", "towns"),
    [
        ("cp1252", "£{}", ("£", "££", "£££")),
        ("cp1250", "{} zł", ("Opole", "Radom")),
        ("cp1250", "{} ZŁ", ("Opole", "Radom")),
        ("cp1250", "{}", ("Łask", "Radom")),
        ("cp1250", "{} €", ("Łódź", "Kraków", "blok Ł")),
        ("cp1251", "{} €", ("Київ І", "Львів", "Одеса")),
        ("cp1253", "£{}", ("Αθήνα", "Λάρισα", "Πάτρα")),
        ("cp932", "{}", ("さいたま市", "千葉市", "1･2階")),
    ],
)
def test_letters_stay_letters(save, encoding, amount, towns):
    table = read_table(Settings(save(sales(amount, towns=towns).encode(encoding))))
    assert table.cells("town").texts.to_pylist() == list(towns)
    assert table.target.number.unit == amount.format("").strip()
