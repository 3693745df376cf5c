"""The groups of firms by their land, and a page for each."""

from collections import defaultdict
from functools import partial
from pathlib import Path

from landbruget.denmark.gold.companies.topics import FIGURES, PLAN_YEAR, TOPIC_OF
from landbruget.export.documents import COMPANIES, PROFILES
from landbruget.report.data.facts import FactReader, Series
from landbruget.report.site import Page, Site, write_json

GROUPS, MEMBERS = "gold.group_profiles", "gold.company_groups"


def _series(
    sources: tuple[str, ...], *figures: str, period: str = "year::VARCHAR", is_extract: str = "false"
) -> Series:
    """Return a series of figures that a group shares with its firms."""
    units = {name: str(FIGURES[name].column.unit) for name in figures}
    section = TOPIC_OF[figures[0]].section
    return Series(
        section, (GROUPS,), (*sources, "companies"), units, "FROM group_profiles", period, is_extract=is_extract
    )


SERIES = (
    _series(("fields",), "area_ha", is_extract="field_map_is_extract"),
    _series(
        ("spray_journals", "pesticide_products"), "pesticide_load", "pesticide_active_ingredient_kg", period=PLAN_YEAR
    ),
    _series(("farm_analyses", "chr"), "pig_animals", "cattle_animals"),
    _series(
        ("cap_payments", "slaughter_premiums", "de_minimis", "project_grants"),
        "support_dkk",
        period=TOPIC_OF["support_dkk"].period,
    ),
)


def prepare(site: Site) -> dict[str, object]:
    tables = (GROUPS, MEMBERS, COMPANIES, PROFILES)
    read = [(v.key, v.meaning, v.as_of.date()) for name in tables for v in site.snapshot.versions(name)]
    return {
        "year": site.data("groups", read, partial(_write, site)),
        "credit": site.credit(GROUPS, ("companies", "fields")),
    }


def _write(site: Site, folder: Path) -> int | None:
    """Write each group, and the list of them. Return the year of the list: the newest in which any group has land."""
    snapshot, facts, members = site.snapshot, defaultdict(list), defaultdict(list)
    for series in SERIES:
        for head, fact in FactReader(site, series, "group_cvr").read():
            facts[head].append(fact)
    for head, *member in snapshot.con.execute(f"""
        SELECT group_cvr, year, cvr, name, parent_cvr, area_ha FROM {snapshot.rows(MEMBERS)}
        LEFT JOIN (SELECT cvr, name FROM {snapshot.rows(COMPANIES)}) USING (cvr)
        LEFT JOIN (SELECT cvr, year, area_ha FROM {snapshot.rows(PROFILES)}) USING (cvr, year)
        ORDER BY year DESC, level, area_ha DESC NULLS LAST, cvr""").fetchall():
        members[head].append(member)
    groups = snapshot.con.execute(f"""
        SELECT group_cvr, name, advertising_protected, year, firms, area_ha, area_ha_at_least, field_map_is_extract
        FROM {snapshot.rows(GROUPS)} ORDER BY year DESC, area_ha_at_least DESC NULLS LAST, group_cvr""").fetchall()
    about = {head: {"name": name, "advertising_protected": protected} for head, name, protected, *_ in groups}
    for head, group in about.items():
        write_json(folder / f"{head}.json", {**group, "facts": facts[head], "members": members[head]})
    year = next((row[3] for row in groups if row[6]), None)
    listed = [(head, name, *sizes) for head, name, _, its_year, *sizes in groups if its_year == year and sizes[2]]
    write_json(folder / "all.json", {"heads": list(about), "listed": listed})
    return year


PAGE = Page(40, prepare, menu="foot")
