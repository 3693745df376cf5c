"""Workplace decisions, as a CSV. The real dashboard has no such address: an operator exports the file by hand."""

import csv
import io

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from landbruget.demo.service import Layer, Request, Response, Service
from landbruget.demo.store import View
from landbruget.demo.values import pick, text
from landbruget.demo.world import World

NAME = "at:decisions"
UNREGISTERED = "1001018999"
"""A production unit that the company register lacks."""
TOPICS = {"Fald til lavere niveau": 3, "Asbest": 1, "Maskiner, anlæg og trykbærende udstyr": 3}


def build(world: World) -> pa.Table:
    """Return the rows of one export. The first decision appears twice, once complied with and once not."""
    random, count = world.random("work_inspections"), world.scaled(540, floor=12)
    firms = world.layer("companies")
    units = firms.take(random.integers(len(firms), size=count))
    decisions = pa.table(
        {
            "decided_on": np.datetime64("2026-01-05") + np.arange(count) * 170 // count,
            "p_number": [*units["p_number"].to_pylist()[:-1], UNREGISTERED],
            "unit_name": units["name"],
            "decision": pick(random, {"Strakspåbud": 3, "Påbud": 1}, count),
            "topic": pick(random, TOPICS, count),
            "decisions": 1 + (np.arange(count) % 5 == 4),
        }
    ).take([0, *range(count)])
    row = np.arange(len(decisions))
    return decisions.append_column("appealed", [row % 7 == 6]).append_column("complied", [row % 2 == 0])


def export(world: World) -> pa.Table:
    truth = world.layer("work_inspections")
    return pa.table(
        {
            "Dato": text(truth["decided_on"], " 00:00:00"),
            "Antal": truth["decisions"],
            "Afgørelse": truth["decision"],
            "Arbejdsmiljøproblem (emne)": truth["topic"],
            "Påklaget": pc.if_else(truth["appealed"], "Påklaget", ""),
            "Efterkommet": pc.if_else(truth["complied"], "Efterkommet", ""),
            "Produktionsenhed": truth["unit_name"],
            "P-nummer": truth["p_number"],
            "Branche": ["Avl af malkekvæg"] * len(truth),
            "Produktionenhedens adresse": pc.if_else(truth["complied"], "Demovej 7, 1000 Demo By", "Demovej 6-, 1000"),
        }
    )


class Dashboard(Service):
    def subject(self, request: Request) -> tuple[str, str | None]:
        return "page", NAME

    def answer(self, request: Request, view: View) -> Response:
        rows, file = view.store.rows(NAME).table, io.StringIO()
        csv.writer(file).writerows([rows.column_names, *(row.values() for row in rows.to_pylist())])
        return Response(file.getvalue().encode("utf-8-sig"), "text/csv")


LAYERS = [Layer(Dashboard("publicdata.at.dk/demo"), NAME, export)]
