"""Finds the fields and children's sites near a place, and says what the lake does not know there."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from landbruget.lake.lake import Lake
from landbruget.lake.versions import State, Version
from landbruget.query.near.places import Place
from landbruget.runtime import duck
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.runtime.text import counted
from landbruget.schema import areas

MAP, STATUSES, FIRMS = "gold.field_environment", "gold.field_pesticides", "gold.companies"
SPRAYED, PRODUCTS, SITES = "gold.sprayed_fields", "gold.sprayed_field_products", "gold.childrens_sites"
OURS = "spray journals"
ZONES = {
    "bnbo_m2": "well protection zone",
    "groundwater_action_m2": "groundwater action area",
    "groundwater_catchment_m2": "waterworks catchment",
    "wetland_m2": "carbon-rich soil",
    "water_project_m2": "water project",
}
SITE_KINDS = {"school_buildings": "school", "day_care_buildings": "day care", "playgrounds": "playground"}
USES = {"allocated": "estimated", "reported_unsprayed": "none reported"}
Row = dict[str, Any]


@dataclass(frozen=True)
class Thing:
    """A field or a site. The names are the columns of CSV and JSON."""

    kind: str
    """`field`, `sprayed field` (in another party's estimate, which is never tied to a firm), or a site's kinds."""
    id: str
    distance_m: int
    year: int | None = None
    crop: str | None = None
    area_ha: float | None = None
    cvr: str | None = None
    firm: str | None = None
    advertising_protected: bool | None = None
    pesticide_use: str | None = None
    """`estimated`, `none reported` or `unknown`."""
    estimated_products: str | None = None
    basis: str | None = None
    zones: str | None = None
    """Each with the share of the field that lies in it, since a corner in a zone may well be left unsprayed."""
    unknown_zones: str | None = None


@dataclass(frozen=True)
class Surroundings:
    """The things within some metres of a place, in one state of a lake."""

    con: duck.Connection
    lake: Lake
    state: State
    place: Place
    metres: int

    def find(self, year: int | None) -> tuple[list[Thing], list[str]]:
        """Return the things and the notes on them, for a harvest year or else the latest with an estimate."""
        maps = {int(version.partition): version for version in self.state.of(MAP)}
        estimates = {int(version.partition) + 1: version for version in self.state.of(SPRAYED) if version.rows}
        if not (years := sorted({*maps, *estimates})):
            raise LandbrugetError("The lake has no fields. Fetch them with `landbruget run fields pesticide_dataset`.")
        if year not in (None, *years):
            raise UsageError(f"The lake has no fields for {year}. Use --year with one of {', '.join(map(str, years))}.")
        chosen = year or max(estimates or maps)
        mapped = chosen if year or chosen in maps or not maps else max(maps)
        estimate = estimates.get(chosen)
        (label,) = self._rows(estimate, "basis, placed_share_of_rows", "true LIMIT 1") or [{}]
        things, notes = list[Thing](), list[str]()
        if mapped in maps:
            things += self._fields(maps[mapped], is_estimated=mapped == chosen and label.get("basis") == OURS)
            notes += [
                f"The fields are those declared for {mapped}. Zones are as last fetched.",
                *self._gaps(maps[mapped]),
            ]
        else:
            notes.append(f"The lake has no field map for {mapped}, so fields without an estimate are missing.")
        if estimate and label["basis"] != OURS:
            things += self._others_fields(estimate, label["basis"])
        notes.append(_on_estimate(chosen, label))
        if estimate and not estimate.complete:
            notes.append("The estimate rests on an extract.")
        return [*things, *self._sites()], [*notes, self._on_sites()]

    def _version(self, table: str, partition: object = "") -> Version | None:
        return self.state.versions.get((table, str(partition)))

    def _rows(self, version: Version | None, columns: str, where: str) -> list[Row]:
        if not version:
            return []
        file = duck.parquet([self.lake.file(version.file)])
        return duck.records(self.con, f"SELECT {columns} FROM {file} WHERE {where}")

    def _keyed(self, version: Version | None, columns: str, key: str, keys: Sequence[str | None]) -> list[Row]:
        wanted = ", ".join(duck.literal(each) for each in set(keys) if each)
        return self._rows(version, columns, f"{key} IN ({wanted})") if wanted else []

    @property
    def _box(self) -> areas.Box:
        x, y, reach = round(self.place.x), round(self.place.y), self.metres + 1
        return x - reach, y - reach, x + reach, y + reach

    def _within(self, version: Version | None, columns: str) -> list[Row]:
        """Return the rows within reach, nearest first. Testing the box lets most of a file go unread."""
        distance = f"ST_Distance(geometry, ST_Point({self.place.x}, {self.place.y}))"
        where = f"geometry && ST_MakeEnvelope{self._box} ORDER BY metres, 1"
        rows = self._rows(version, f"{columns}, {distance} AS metres", where)
        return [row for row in rows if row["metres"] <= self.metres]

    def _products(self, plan_year: object, keys: Sequence[str]) -> dict[str, str]:
        """Return each field's products as text, such as `Boxer (1-211) 2.5 l`."""
        amounts: dict[str, dict[tuple[str, str], list[float | None]]] = {}
        columns = "field_key, product_id, product_name, quantity, unit"
        for row in self._keyed(self._version(PRODUCTS, plan_year), columns, "field_key", keys):
            name = f"{row['product_name'] or 'unknown product'} ({row['product_id'] or 'no number'})"
            amounts.setdefault(row["field_key"], {}).setdefault((name, row["unit"] or ""), []).append(row["quantity"])
        return {
            key: "; ".join(f"{name} {_amount(used[name, unit], unit)}" for name, unit in sorted(used))
            for key, used in amounts.items()
        }

    def _fields(self, version: Version, *, is_estimated: bool) -> Iterator[Thing]:
        year = int(version.partition)
        rows = self._within(version, f"field_id, cvr, crop_code, crop_name, area_m2, {', '.join(ZONES)}")
        keys = [row["field_id"] for row in rows]
        products = self._products(year - 1, keys) if is_estimated else {}
        statuses = self._keyed(self._version(STATUSES, year - 1), "field_id, status", "field_id", keys)
        uses = {row["field_id"]: USES.get(row["status"]) for row in statuses}
        named = self._keyed(self._version(FIRMS), "cvr, name, advertising_protected", "cvr", [r["cvr"] for r in rows])
        firms = {row["cvr"]: row for row in named}
        for row in rows:
            key, firm = row["field_id"], firms.get(row["cvr"], {})
            yield Thing(
                "field",
                key,
                round(row["metres"]),
                year,
                crop=row["crop_name"] or _coded(row["crop_code"]),
                area_ha=round(row["area_m2"] / 1e4, 2),
                cvr=row["cvr"],
                firm=firm.get("name"),
                advertising_protected=firm.get("advertising_protected"),
                pesticide_use=uses.get(key) or "unknown",
                estimated_products=products.get(key),
                basis=OURS if uses.get(key) else None,
                zones=_zones(row),
                unknown_zones="; ".join(name for column, name in ZONES.items() if row[column] is None) or None,
            )

    def _others_fields(self, version: Version, basis: str) -> Iterator[Thing]:
        rows = self._within(version, "field_key, crop_code, area_ha")
        products = self._products(version.partition, [row["field_key"] for row in rows])
        for row in rows:
            yield Thing(
                "sprayed field",
                row["field_key"],
                round(row["metres"]),
                int(version.partition) + 1,
                crop=_coded(row["crop_code"]),
                area_ha=round(row["area_ha"], 2),
                pesticide_use="estimated",
                estimated_products=products.get(row["field_key"]),
                basis=basis,
            )

    def _sites(self) -> Iterator[Thing]:
        for row in self._within(self._version(SITES), f"site_id, COLUMNS('{'|'.join(SITE_KINDS)}')"):
            kinds = " and ".join(kind for column, kind in SITE_KINDS.items() if row.get(column))
            yield Thing(kinds, row["site_id"], round(row["metres"]))

    def _on_sites(self) -> str:
        if not (sites := self._version(SITES)):
            return "Schools, day care and playgrounds are unknown, since `buildings` is not loaded."
        if not sites.complete:
            return "The buildings are an extract, so schools and day care centres may be missing."
        if not sites.filled.get("playgrounds"):
            return "Playgrounds are unknown, since `playgrounds` is not loaded."
        return "The register of playgrounds lacks many."

    def _gaps(self, version: Version) -> Iterator[str]:
        """Say why fields may be missing here."""
        fetched = self._version("silver.fields", version.partition) or version
        if not fetched.complete and not any(area.contains(self._box) for area in fetched.areas):
            part = f"was fetched only for {areas.names(fetched.areas)}" if fetched.areas else "is an extract"
            yield f"The field map {part}, so fields may be missing here."
        west, south, east, north = self._box
        reaches = f"west <= {east} AND east >= {west} AND south <= {north} AND north >= {south}"
        where = f"is_lost IS NOT FALSE AND coalesce({reaches}, true)"
        if lost := self._rows(self._version("rejects.fields", version.partition), "reason", where):
            yield f"{counted(len(lost), 'rejected field')} may also lie here. See rejects.fields."


def _zones(field: Row) -> str | None:
    shares = {name: field[column] / field["area_m2"] for column, name in ZONES.items() if field[column]}
    named = (f"{name} ({'under 1%' if share < 0.01 else f'{share:.0%}'})" for name, share in shares.items())
    return "; ".join(named) or None


def _coded(crop: int | None) -> str | None:
    return None if crop is None else f"crop {crop}"


def _amount(quantities: list[float | None], unit: str) -> str:
    if None in quantities or not unit:
        return "in an unknown amount"
    return f"{float(f'{sum(filter(None, quantities)):.3g}'):g} {unit}"


def _on_estimate(year: int, label: Row) -> str:
    if not label:
        return f"The lake has no estimate of pesticide use for {year}. Unknown does not mean unsprayed."
    whose = "ours, from the spray journals" if label["basis"] == OURS else f"{label['basis']}'s, which must be credited"
    share = label["placed_share_of_rows"]
    return (
        f"The estimate for August {year - 1} to July {year} is {whose}. Journals name no field, so a firm's total for "
        "a crop is spread over its fields, and an amount is for the whole field. "
        + (f"It places {share:.0%} of the journals' rows. " if share else "")
        + "Unknown does not mean unsprayed, and nearness shows no exposure."
    )
