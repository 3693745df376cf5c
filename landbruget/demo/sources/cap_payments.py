"""The list of EU support, with coded small recipients, totals repeated on each row, and a last row of grand totals."""

from typing import Any

import pyarrow as pa

from landbruget.demo.world import World

YEAR = World.years[-1]
MEASURES = {"Basic payment scheme": (9_000, 0), "Organic farming - Art. 29": (1_500, 0.25)}
"""What each pays for a field, in DKK, and the national share of that."""
CODED = 3
HEADERS = "CVR/SE nr.;Navn;Postnr;Region;Kommune;Measure;EU(DKK);National(DKK);Sum(DKK);Totalt(DKK);"


def build(world: World) -> pa.Table:
    random, rows = world.random("cap_payments"), []
    coded: list[dict[str, Any]] = [
        {"name": f"[Anonym - {n}]", "stated_cvr": None, "cvr": None, "fields": 0.5} for n in range(CODED)
    ]
    for number, farm in enumerate([*world.farms.to_pylist(), *coded]):
        measures = list(MEASURES.items())[: 1 + (number % 3 == 0)]
        amounts = [int(rate * farm["fields"] * random.uniform(0.7, 1.3)) for _, (rate, _) in measures]
        rows += [
            {
                "year": YEAR,
                **{name: farm[name] for name in ("stated_cvr", "cvr", "name")},
                "scheme": scheme,
                "eu_dkk": amount - int(amount * national),
                "national_dkk": int(amount * national),
                "amount_dkk": amount,
                "recipient_total_dkk": sum(amounts),
            }
            for (scheme, (_, national)), amount in zip(measures, amounts, strict=True)
        ]
    return pa.Table.from_pylist(rows)


def files(world: World) -> dict[str, bytes]:
    rows, amounts = (
        world.layer("cap_payments").to_pylist(),
        ("eu_dkk", "national_dkk", "amount_dkk", "recipient_total_dkk"),
    )

    def line(texts: list[str], figures: list[int]) -> str:
        return ";".join([*texts, *(f"{figure:,}".replace(",", ".") for figure in figures), ""])

    lines = [
        line(
            [row["stated_cvr"] or "", row["name"], "9999", "Region Demo", "Demø Kommune", row["scheme"]],
            [row[name] for name in amounts],
        )
        for row in rows
    ]
    total = line([""] * 6, [sum(row[name] for row in rows) for name in amounts])
    return {f"subsidies/EU-støtte regnskabsår {YEAR}.csv": "\r\n".join([HEADERS, *lines, total, ""]).encode("latin-1")}
