"""The `near` command: the fields round a place, with their firms, estimated pesticides and zones."""

from contextlib import nullcontext
from dataclasses import astuple, fields
from itertools import groupby
from typing import Annotated

import duckdb
import typer

from cli.output import Format, FormatOption, show, show_table
from cli.terminal import plain, say
from landbruget.lake import damage
from landbruget.lake.lake import Lake
from landbruget.query.near.places import Place, from_coordinates, is_address
from landbruget.query.near.surroundings import Surroundings, Thing
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError
from landbruget.runtime.home import Home
from landbruget.runtime.text import counted

PROTECTED = "* Protected against advertising: do not use this for marketing, and tell whoever you pass it on to."


def near(
    ctx: typer.Context,
    words: Annotated[list[str], typer.Argument(metavar="PLACE", help="LON,LAT, or an address to look up online.")],
    within: Annotated[int, typer.Option(min=0, max=5000, metavar="METRES", help="How far to look.")] = 500,
    year: Annotated[int | None, typer.Option(help="The harvest year. By default, the latest with an estimate.")] = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """List the fields near a place, with their crops, firms, estimated pesticides and zones."""
    lake = Lake(ctx.obj)
    with duck.connect("spatial") as con:
        place = find_place(ctx.obj, con, " ".join(words))
        try:
            things, notes = Surroundings(con, lake, lake.state(), place, within).find(year)
        except duckdb.Error as error:
            damage.blame(lake, error)
            raise LandbrugetError(f"The lake could not be read: {error} Rebuild it with `{lake.replay}`.") from None
    if form is Format.TABLE:
        print(plain(f"{'SYNTHETIC: ' * ctx.obj.synthetic}Within {within} m of {place.name}"))
        _show_readably(things)
    else:
        show([field.name for field in fields(Thing)], map(astuple, things), form)
    say("\n".join(["", *notes]))


def find_place(home: Home, con: duck.Connection, text: str) -> Place:
    """Return the place that coordinates or an address stand for. A demo home asks its replica."""
    if not is_address(text):
        return from_coordinates(con, text)
    from landbruget.demo.replicas import running
    from landbruget.denmark import DENMARK, addresses
    from landbruget.engine import settings

    token = settings.load(home, DENMARK, "").address_token
    with running(home) if home.synthetic else nullcontext() as replicas:
        place = Place(*addresses.look_up(home, text, token, replicas.url if replicas else None))
    say(f"Found {place.name} in {addresses.CREDIT}.")
    return place


def _show_readably(things: list[Thing]) -> None:
    if not any(thing.year for thing in things):
        print("\nThe lake has no field there.")
    for (year, kind), group in groupby(things, lambda thing: (thing.year, thing.year and thing.kind)):
        some = list(group)
        if kind == "field":
            unknown = sum(thing.pesticide_use == "unknown" for thing in some)
            print(f"\n{counted(len(some), 'field')} in {year}. Pesticide use is unknown for {unknown}.")
            _show_fields(some)
        elif kind:
            print(f"\n{counted(len(some), 'sprayed field')} in {year}, as estimated by {some[0].basis}")
            rows = [(t.distance_m, t.id, t.crop, t.area_ha, t.estimated_products) for t in some]
            show_table(("metres", "field", "crop", "ha", "products"), rows, below=("products",), null="-")
        else:
            print("\nPlaces for children")
            show_table(("metres", "kind", "site"), [(t.distance_m, t.kind, t.id) for t in some])


def _show_fields(some: list[Thing]) -> None:
    rows = [
        (
            *(t.distance_m, t.id, t.crop, t.area_ha, t.cvr),
            (t.firm or "-") + " *" * bool(t.advertising_protected),
            *(t.pesticide_use, t.estimated_products, t.zones and f"in {t.zones}"),
        )
        for t in some
    ]
    names = ("metres", "field", "crop", "ha", "cvr", "firm", "pesticide use", "products", "zones")
    show_table(names, rows, below=names[-2:], null="-")
    if unknown := sorted({zone for thing in some if thing.unknown_zones for zone in thing.unknown_zones.split("; ")}):
        print(f"Not known for every field: {', '.join(unknown)}.")
    if any(thing.advertising_protected for thing in some):
        print(PROTECTED)
