"""The list of EU support is loaded only if it has known headers and adds up to its own totals."""

import pytest

from landbruget.schema.results import Outcome
from tests.support.files import drop
from tests.support.lakes import values

NAME = "regnskabsår 2017.csv"
HEADERS = "CVR/SE nr.;Navn;Postnr;Region;Kommune;Measure;EU(DKK);National(DKK);Sum(DKK);Totalt(DKK);"
PLACE = "7620;Region Midtjylland;Lemvig Kommune"
ROWS = [
    f"99000015;Demo Å;{PLACE};Basic payment scheme;78.903;0;78.903;86.125;",
    f"99000015;Demo Å;{PLACE};Organic farming - Art. 29;5.416;1.805;7.222;86.125;",
    f";[Anonym - 1];{PLACE};Basic payment scheme;900;0;900;900;",
]
TOTAL = ";;;;;;85.219;1.805;87.025;173.150;"
WHOLE = "\r\n".join([HEADERS, *ROWS, TOTAL])


def load(lake, text, name=NAME, rules=""):
    lake.home.folder("")
    (lake.home.path / "files.toml").write_text(f'["*"]\nsource = "cap_payments"\n{rules}')
    return drop(lake, {name: text.encode("latin-1")})[name]


def test_payments_are_kept_and_totals_are_not(lake):
    summary = f"99000015;Demo Å;{PLACE};Total for beneficiary;84.319;1.805;86.125;;"
    assert load(lake, "\r\n".join([HEADERS, summary, *ROWS, TOTAL])).outcome is Outcome.PUBLISHED
    assert values(lake, "SELECT year, cvr, eu_dkk, amount_dkk FROM silver.cap_payments ORDER BY 3") == [
        (2017, None, 900, 900),
        (2017, "99000015", 5416, 7222),
        (2017, "99000015", 78903, 78903),
    ]


@pytest.mark.parametrize(
    ("text", "name", "rules", "says"),
    [
        (WHOLE.removesuffix(TOTAL), NAME, "", "may be cut off"),
        (WHOLE.replace(ROWS[2], ""), NAME, "", "grand total is 87,025 DKK, but its payments add up to 86,125"),
        (WHOLE.replace(ROWS[1], ""), NAME, "", "do not add up to their total"),
        (WHOLE.replace(";1.805;7.222", ";805;7.222"), NAME, "", "not the EU's part plus"),
        (WHOLE.replace(".9", ",9"), NAME, "", "no amount in kroner"),
        (WHOLE.replace("Region;", "Parent;"), NAME, "", "but saw Parent"),
        (WHOLE.replace("Sum(DKK)", "Sum(EUR)"), NAME, 'headers = {"Sum(EUR)" = "amount_dkk"}', "say DKK"),
        (WHOLE, "stoetteoplysninger_20241223.csv", "", "Give --year"),
        (WHOLE, "stoette 2024.csv", "", "Give --year"),
    ],
    ids=range(9),
)
def test_a_list_that_cannot_be_trusted_is_refused(lake, text, name, rules, says):
    report = load(lake, text, name, rules)
    assert (report.outcome, says in report.why, "Demo" in report.why) == (Outcome.FAILED, True, False), report.why
    assert not lake.state().of("silver.cap_payments")
