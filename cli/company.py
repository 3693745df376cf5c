"""The `company` command: one firm's figures, each with its unit, period and source date."""

import re
from dataclasses import replace
from itertools import groupby
from typing import Annotated, Any

import typer

from cli.output import Format, FormatOption, show, show_table
from cli.progress import refresh
from cli.terminal import plain, say
from landbruget.denmark.gold.companies.topics import TOPIC_OF
from landbruget.lake.lake import Lake
from landbruget.query.company import LISTED, Fact, Profile, profiles, search_by_name
from landbruget.query.ownership import ownership_facts
from landbruget.runtime.errors import LandbrugetError, UsageError
from landbruget.schema.macros import typed_cvr

YEARS = range(1900, 2200)
LABEL_WIDTH = 40
IDENTITY = ("cvr", "name", "advertising_protected")
HISTORY = (
    *("area_ha", "organic_ha", "nitrogen_kg_n_per_ha", "catch_crop_ha", "pesticide_active_ingredient_kg"),
    *("pig_animals", "cattle_animals", "support_dkk", "slaughter_premium_dkk", "de_minimis_paid_dkk"),
    *("project_grants_dkk", "profit", "employees"),
)
"""The figures that are shown side by side for the latest years."""
HISTORY_YEARS = 5
PROTECTION = {
    True: "Protected against advertising: do not use this for marketing, and tell whoever you pass it on to.",
    None: "It is unknown whether the firm is protected against advertising.",
}


def company(
    ctx: typer.Context,
    words: Annotated[
        list[str], typer.Argument(metavar="FIRM", help="Its CVR number, or words of its name to find it.")
    ],
    year: Annotated[int | None, typer.Option(help="This year only. By default, the latest of each source.")] = None,
    all_years: Annotated[bool, typer.Option("--all-years", help="Every figure of every year.")] = False,
    form: FormatOption = Format.TABLE,
) -> None:
    """Show one firm's figures, history and owners, each with its period and source."""
    lake, typed = Lake(ctx.obj), " ".join(words)
    refresh(lake)
    if re.search(r"[^\W\d_]", typed) and not re.search(r"\d(\W?\d){5}", typed):
        _show_matches(lake, typed.split(), form)
        return
    number = typed_cvr(typed)
    if year is not None and year not in YEARS:
        raise UsageError("Expected --year as four digits, such as 2024.")
    if year is not None and all_years:
        raise UsageError("Expected --year or --all-years, but not both.")
    found = list(profiles(lake, number, year=year, all_years=all_years))
    if not found:
        raise LandbrugetError(
            f"{number} is a valid CVR number, but no source in this lake names it. "
            "`landbruget status` shows which sources are loaded."
        )
    (profile,) = found
    facts = [*ownership_facts(lake, profile.company, year, all_years=all_years), *profile.facts]
    if form is Format.TABLE:
        _show_readably(replace(profile, facts=facts))
        if year is None:
            _show_history(lake, number)
        if facts:
            print("\nA figure that is not shown is unknown, not zero. Ranks are national, among firms above zero.")
    else:
        identity = [profile.company[name] for name in IDENTITY]
        show((*IDENTITY, *Fact._fields), [(*identity, *fact) for fact in facts], form)
    if not profile.facts:
        years = sorted({f.year for each in profiles(lake, number, all_years=True) for f in each.facts if f.year})
        others = f" It has figures for {', '.join(map(str, years))}." if years else ""
        say(f"No source has figures for this firm{f' in {year}' if year else ''}.{others}")


def _show_matches(lake: Lake, words: list[str], form: Format) -> None:
    if not (firms := search_by_name(lake, words)):
        raise LandbrugetError(
            "No firm in this lake has that in its name. Names come from the `companies` source, and those that may "
            "be a person's are withheld. Find the CVR number at datacvr.virk.dk."
        )
    show(LISTED, firms, form)
    say(f"For a firm's figures, give its number, such as {firms[0][0]}.")


def _show_readably(profile: Profile) -> None:
    print(*(plain(line).replace("\n", " ") for line in _heading(profile.company) if line), sep="\n")
    for section, facts in groupby(profile.facts, lambda fact: fact.section):
        print(f"\n{section.upper()}")
        width = max(LABEL_WIDTH, *(len(fact.label) for fact in profile.facts if fact.section == section))
        for caption, group in groupby(facts, _caption):
            print(plain(f"  {caption}"))
            alike = list(group)
            for fact in alike:
                print(plain(f"    {fact.label:{width}}  {_amount(fact):>12} {_unit(fact)}{_rank(fact)}"))
            for remark in _remarks(alike):
                print(f"    ({remark})")


def _show_history(lake: Lake, cvr: str) -> None:
    """Print the main figures year by year, if they span several."""
    (profile,) = profiles(lake, cvr, all_years=True, topics=list(dict.fromkeys(map(TOPIC_OF.__getitem__, HISTORY))))
    facts = [fact for name in HISTORY for fact in profile.facts if fact.figure == name]
    years = sorted({fact.year or 0 for fact in facts})[-HISTORY_YEARS:]
    if len(years) < 2:
        return
    rows: dict[str, dict[int | None, str]] = {}
    for fact in (fact for fact in facts if fact.year in years):
        rows.setdefault(f"{fact.label} ({fact.unit})", {})[fact.year] = _amount(fact) + "*" * fact.is_extract
    print("\nHISTORY")
    show_table(("figure", *map(str, years)), [(label, *map(row.get, years)) for label, row in rows.items()], null="-")
    extracts = "* is from an extract, and may be too low. " * any(fact.is_extract for fact in facts)
    print(f"{extracts}--all-years shows every year, with periods and sources.")


def _heading(firm: dict[str, Any]) -> list[str | None]:
    withheld = "(name withheld, since it may be a person's)" if firm["in_register"] else "(no entry from the register)"
    described = (firm["legal_form"], firm["industry"], firm["status"], firm["ended_on"] and f"ended {firm['ended_on']}")
    return [
        f"{firm['name'] or withheld}, CVR {firm['cvr']}",
        "; ".join(filter(None, described)),
        firm["address"],
        firm["municipality"] and f"Registered in {firm['municipality']}",
        f"From the company register, fetched {firm['source_date']}" if firm["in_register"] else None,
        PROTECTION.get(firm["advertising_protected"]),
    ]


def _caption(fact: Fact) -> str:
    period = f"{fact.period}, a part year" if fact.is_part_year else fact.period
    part = f" for {fact.limited_to} only" if fact.limited_to else ", an extract" * fact.is_extract
    return f"{period}. From {fact.source}, fetched {fact.source_date}{part}."


def _remarks(facts: list[Fact]) -> list[str]:
    """Return the notes on what the figures of one source and period leave out."""
    remarks = list(dict.fromkeys(fact.note for fact in facts if fact.note))
    if share := facts[0].share_without_cvr:
        percent = _number(float(f"{100 * share:.2g}"))
        remarks.append(f"{percent}% of the source's rows have no valid CVR, and count for no firm.")
    return remarks


def _amount(fact: Fact) -> str:
    if fact.value is not None:
        return _number(fact.value)
    least = _number(fact.at_least or 0)
    return f"at least {least}" if fact.at_most is None else f"{least} to {_number(fact.at_most)}"


def _number(value: float) -> str:
    """Format a number for reading. Small values keep their digits, so that none is shown as zero."""
    if abs(value) >= 10_000:
        return f"{value:,.0f}"
    text = f"{value:,.2f}" if abs(value) >= 1 else f"{float(f'{value:.3g}'):.8f}"
    return text.rstrip("0").rstrip(".")


def _unit(fact: Fact) -> str:
    return re.sub("s$", "", re.sub("ies$", "y", fact.unit)) if fact.value == 1 else fact.unit


def _rank(fact: Fact) -> str:
    if fact.national_rank is None:
        return ""
    return f"  ({'joint ' * bool(fact.national_ties)}no. {fact.national_rank:,} of {fact.national_firms:,})"
