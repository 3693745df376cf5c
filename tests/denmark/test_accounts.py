"""Which facts of an annual report are its own figures."""

import pytest

from landbruget.denmark.sources.companies.accounts import figures
from landbruget.runtime.errors import ReadError

FILED = {
    "cvrNummer": "12345674",
    "regnskab.regnskabsperiode.startDato": "2024-01-01",
    "regnskab.regnskabsperiode.slutDato": "2024-12-31",
}


def profit(value, *, start="2024-01-01", end="2024-12-31", member="", unit="DKK", decimals=0, cvr="12345674"):
    name = f"{start}{end}{member}"
    scenario = f"<scenario><member>c:{member}</member></scenario>" if member else ""
    return (
        f'<context id="{name}"><entity><identifier>{cvr}</identifier></entity>'
        f"<period><startDate>{start}</startDate><endDate>{end}</endDate></period>{scenario}</context>"
        f'<unit id="{unit}"><measure>iso4217:{unit}</measure></unit>'
        f'<f:ProfitLoss contextRef="{name}" unitRef="{unit}" decimals="{decimals}">{value}</f:ProfitLoss>'
    )


def report(*facts):
    spaces = 'xmlns="http://www.xbrl.org/2003/instance" xmlns:f="http://xbrl.dcca.dk/fsa"'
    return f'<?xml version="1.0" encoding="UTF-8"?><xbrl {spaces}><!-- Årsrapport -->{"".join(facts)}</xbrl>'


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ([profit(1, start="2024-10-01"), profit(2), profit(3, start="2025-01-01", end="2025-12-31")], "2.0"),
        ([profit(1, member="ConsolidatedMember"), profit(2, member="SoloMember")], "2.0"),
        ([profit(2000, decimals=-3), profit(2345)], "2345.0"),
        ([profit(2), profit("2.00")], "2.0"),
        ([profit(2), profit(3)], None),
    ],
    ids=["other periods", "the group", "rounded", "repeated", "contradicted"],
)
def test_the_figure_is_the_firms_own_for_the_whole_period(facts, expected):
    assert figures(report(*facts).encode(), FILED)["ProfitLoss"] == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_another_currency_is_named_and_the_encoding_does_not_matter(encoding):
    read = figures(report(profit(2, unit="EUR")).encode(encoding), FILED)
    assert (read["unit"], read["ProfitLoss"], read["Assets"]) == ("EUR", "2.0", None)


@pytest.mark.parametrize(
    ("fact", "says"),
    [(profit(1, cvr="99000002"), "another firm"), (profit(1, start="2023-01-01", end="2023-12-31"), "no figures")],
)
def test_figures_of_another_firm_or_year_are_never_taken(fact, says):
    with pytest.raises(ReadError, match=says):
        figures(report(fact).encode(), FILED)
