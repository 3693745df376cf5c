"""Reads a firm's owners and its group as lines of its profile."""

from collections.abc import Iterator
from typing import Any

from landbruget.denmark import DENMARK
from landbruget.denmark.gold.companies.group_profiles import MODEL as GROUPS
from landbruget.lake.lake import Lake
from landbruget.query.company import Fact
from landbruget.runtime import duck

GROUP_FIGURES = {
    "firms": "Firms that the lake knows",
    "area_ha": "Farmed area",
    "pig_animals": "Pigs",
    "cattle_animals": "Cattle",
    "support_dkk": "Support paid in all",
    "pesticide_active_ingredient_kg": "Active substances",
    "pesticide_load": "Pesticide load",
}


def ownership_facts(lake: Lake, firm: dict[str, Any], year: int | None, *, all_years: bool) -> list[Fact]:
    """Return the firms that own or owned this one, the number of persons who do now, and its group's figures."""
    state, cvr = lake.state(), duck.literal(firm["cvr"])
    blank = Fact("Owners", "", "", None, None, None, "", year, "", False, "companies", firm["source_date"], False)
    facts = []
    if firm["legal_owners"] and year is None:
        facts += [
            blank._replace(figure=name, label=label, value=firm[name], unit="owners", period="As last registered")
            for name, label in (("legal_owners", "Holding at least 5%"), ("personal_owners", "Of those, persons"))
        ]
    for table in map(DENMARK.table, ("gold.company_owners", "gold.company_groups", GROUPS.table.name)):
        lake.rows(table, state.of(table.name))  # Refuses a damaged file.
    with lake.connect() as con:
        if state.of("gold.company_owners"):
            facts += _shares(con, cvr, blank)
        if state.of(GROUPS.table.name):
            facts += _group(con, cvr, blank._replace(section="Group"), all_years)
    return facts


def _named(cvr: str, name: str | None) -> str:
    return f"{name}, CVR {cvr}" if name else f"CVR {cvr}"


def _shares(con: duck.Connection, cvr: str, blank: Fact) -> Iterator[Fact]:
    during = f"AND {blank.year} BETWEEN coalesce(year(owned_from), 0) AND coalesce(year(owned_to), 9999)"
    for row in duck.records(
        con,
        f"""FROM gold.company_owners WHERE cvr = {cvr} {during if blank.year else ""}
        ORDER BY owned_to DESC NULLS FIRST, owned_from DESC, votes_min DESC, owner_cvr""",
    ):
        first, last = row["owned_from"] or "an unknown day", row["owned_to"]
        for share in ("capital", "votes"):
            if (least := row[f"{share}_min"]) is not None:
                fact = blank._replace(
                    figure=f"{share}_band",
                    label=f"{_named(row['owner_cvr'], row['owner_name'])}: {share}",
                    unit="%",
                    period=f"{first} to {last}" if last else f"Since {first}",
                )
                yield (
                    fact._replace(value=least)
                    if least == 100
                    else fact._replace(at_least=least, at_most=row[f"{share}_max"])
                )


def _group(con: duck.Connection, cvr: str, blank: Fact, all_years: bool) -> Iterator[Fact]:
    # A firm that has left its group is not shown as a member, so the default is the latest year of any group.
    latest = "(SELECT coalesce(max(year) FILTER (firms_with_land > 0), max(year)) FROM gold.group_profiles)"
    for row in duck.records(
        con,
        f"""SELECT group_profiles.* FROM gold.company_groups JOIN gold.group_profiles USING (group_cvr, year)
        WHERE cvr = {cvr} AND year = {"year" if all_years else blank.year or latest} ORDER BY year DESC""",
    ):
        period = f"The group of {_named(row['group_cvr'], row['name'])} on 1 June {row['year']}"
        for name, label in GROUP_FIGURES.items():
            value = None if name == "area_ha" and row["field_map_is_extract"] else row[name]
            least = row.get(f"{name}_at_least") if value is None else None
            if value is not None or least:
                yield blank._replace(
                    figure=f"group_{name}",
                    label=label,
                    value=value,
                    at_least=least,
                    unit=str(GROUPS.table.column(name).unit),
                    year=row["year"],
                    period=period,
                    source="companies and its firms' figures",
                )
