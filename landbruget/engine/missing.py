"""Tells a model's SQL what its inputs lack: the macros and views that `Model` describes."""

from collections.abc import Iterator, Mapping

from landbruget.engine.model_inputs import Input
from landbruget.lake.lake import Lake
from landbruget.runtime import duck
from landbruget.runtime.text import counted
from landbruget.schema import areas
from landbruget.schema.names import listed

# The inner names start with an underscore, or they would hide the caller's columns in the arguments.
MAY_LACK = """
    CREATE MACRO may_lack(name, subject, id, in_year := NULL) AS CASE
        WHEN NOT list_contains({askable}, name || '.' || subject) THEN error(name || ' has no subject ' || subject)
        ELSE EXISTS (
            FROM lost_subjects
            WHERE _of = name || '.' || subject AND _id = id::VARCHAR AND coalesce(_year = in_year, true)
        ) OR EXISTS (
            FROM lost_subjects WHERE _of = name || '.' || subject AND _id IS NULL AND coalesce(_year = in_year, true)
        )
    END"""
# A join gets an R-tree. Testing each shape against the union of the boxes takes minutes if they are thousands.
PLACES = """
    CREATE MACRO gaps_near(shapes, key, metres := 0) AS TABLE
        SELECT COLUMNS('^' || key || '$'), list(DISTINCT _input) AS gaps
        FROM query_table(shapes) JOIN lost_places ON ST_DWithin(geometry, _place, metres)
        GROUP BY ALL;
    CREATE MACRO may_lack_at(name, gaps) AS
        list_contains({unplaced}, name) OR coalesce(list_contains(gaps, name), false);
    CREATE MACRO is_known_at(name, gaps) AS has_known_extent(name) AND NOT may_lack_at(name, gaps)"""
BEYOND = """
    CREATE MACRO may_lie_beyond_area(name, cvr) AS
        name IN (SELECT source FROM fetched_areas) AND NOT EXISTS (FROM firms_within WHERE _of = name AND _id = cvr)"""


def install(con: duck.Connection, lake: Lake, inputs: Mapping[str, Input]) -> tuple[list[str], list[str]]:
    """Define the macros and the views `lost.<table>`, and return notes on what is missing, and advice on it."""
    whole = [name for name, each in inputs.items() if each.complete]
    whole_parts = [f"{v.table} {v.partition}" for each in inputs.values() for v in each.versions if v.complete]
    con.execute(f"""CREATE MACRO is_complete(name) AS list_contains({_list(whole)}, name),
        (name, part) AS list_contains({_list(whole_parts)}, name || ' ' || part)""")
    known = [name for name, each in inputs.items() if each.has_known_extent]
    con.execute(f"CREATE MACRO has_known_extent(name) AS list_contains({_list(known)}, name)")
    silver = [each for each in inputs.values() if each.table.schema == "silver"]
    con.execute("CREATE SCHEMA lost")
    for each in silver:
        con.execute(f"CREATE VIEW {_lost(each)} AS {_lost_rows(lake, each)}")
    _install_subjects(con, silver)
    _install_areas(con, lake, silver)
    unplaced = _install_places(con, [each for each in silver if each.table.geometry])
    notes = [note for each in silver for note in _notes(con, each)]
    return notes, [_advice(inputs[name], count) for name, count in unplaced.items()]


def _list(names: list[str]) -> str:
    return f"[{', '.join(map(duck.literal, names))}]::VARCHAR[]"


def _lost(each: Input) -> str:
    return f"lost.{each.table.short_name}"


def _lost_rows(lake: Lake, each: Input) -> str:
    rows, year = lake.rows(each.table.rejects, each.rejects), each.table.year_column
    shown = f"coalesce({year}::VARCHAR = {duck.literal(each.year)}, true)" if each.year else "true"
    return f"FROM {rows} WHERE is_lost IS NOT FALSE AND {shown}"


def _install_subjects(con: duck.Connection, silver: list[Input]) -> None:
    subjects = {f"{each.table.name}.{name}": (each, name) for each in silver for name in each.table.subjects}
    con.execute("CREATE TABLE lost_subjects (_of VARCHAR, _id VARCHAR, _year BIGINT)")
    for label, (each, name) in subjects.items():
        if each.rejects:
            year = each.table.year_column or "NULL"
            con.execute(f"INSERT INTO lost_subjects SELECT DISTINCT '{label}', {name}, {year} FROM {_lost(each)}")
        if each.absent_layers:
            con.execute(f"INSERT INTO lost_subjects VALUES ('{label}', NULL, NULL)")
    con.execute(MAY_LACK.format(askable=_list(list(subjects))))


def _install_areas(con: duck.Connection, lake: Lake, silver: list[Input]) -> None:
    """Record the areas that the inputs were fetched for, and the firms that lie wholly within them.

    Any firm may have rows beyond an area. Where the related rows were fetched, they tell which firms do not.
    """
    con.execute("CREATE TABLE fetched_areas (source VARCHAR, year BIGINT, area VARCHAR)")
    con.execute("CREATE TABLE firms_within (_of VARCHAR, _id VARCHAR)")
    for each in (each for each in silver if each.limited):
        name, table = duck.literal(each.table.name), each.table
        for version in each.limited:
            year = version.partition if table.partition == "year" else "NULL"
            rows = ", ".join(f"({name}, {year}, {duck.literal(area.name)})" for area in version.areas)
            con.execute(f"INSERT INTO fetched_areas VALUES {rows}")
            # The sums of fields are kept, and flagged as an extract's. Other sums have no flag, so they become bounds.
            if "cvr" in table.subjects and not table.read.related_by:
                con.execute(f"INSERT INTO lost_subjects VALUES ({name} || '.cvr', NULL, {year})")
        if all(area.has_related for version in each.limited for area in version.areas):
            con.execute(f"""
                INSERT INTO firms_within SELECT {name}, cvr FROM {table.name} EXCEPT SELECT {name}, cvr
                FROM {lake.rows(table.rejects, each.rejects)} WHERE reason = '{areas.BEYOND_AREA}'""")
    con.execute(BEYOND)


def _install_places(con: duck.Connection, maps: list[Input]) -> dict[str, int]:
    """Return the number of lost rows that may lie anywhere, for each input that has any."""
    if not maps:
        return {}
    con.execute("CREATE TABLE lost_places (_input VARCHAR, _place GEOMETRY)")
    for each in maps:
        if beyond := sorted({box for version in each.limited for box in areas.outside(version.areas)}):
            boxes = ", ".join(f"('{each.table.name}', ST_MakeEnvelope{box})" for box in beyond)
            con.execute(f"INSERT INTO lost_places VALUES {boxes}")
    unplaced = {}
    for each in (each for each in maps if each.rejects):
        con.execute(f"""
            INSERT INTO lost_places SELECT '{each.table.name}', ST_MakeEnvelope(west, south, east, north)
            FROM {_lost(each)} WHERE west IS NOT NULL""")
        (count,) = duck.row(con, f"SELECT count(*) FROM {_lost(each)} WHERE west IS NULL")
        # Where rows need no location, a model decides for itself what those without one leave unknown.
        if count > each.allow_unplaced and each.table.geometry and each.table.geometry.required:
            unplaced[each.table.name] = count
    anywhere = [each.table.name for each in maps if each.absent_layers or each.table.name in unplaced]
    con.execute(PLACES.format(unplaced=_list(anywhere)))
    return unplaced


def _notes(con: duck.Connection, each: Input) -> Iterator[str]:
    if each.absent_layers:
        yield f"{each.label} lacks {listed(sorted(each.absent_layers), 5)}"
    elif each.limited and each.has_known_extent:
        yield f"only {areas.names(each.areas)}"
    elif not each.complete:
        yield f"{each.label} is an extract" if each.versions else f"{each.label} is absent, so its columns are null"
    if each.rejects and (lost := duck.row(con, f"SELECT count(*) FROM {_lost(each)}")[0]):
        yield f"{each.label} lacks {counted(lost, 'rejected row')}"


def _advice(each: Input, unplaced: int) -> str:
    return (
        f"{each.label} lacks {counted(unplaced, 'rejected row')} that may lie anywhere, so no place counts as fully "
        f"known in this map. See {each.table.rejects.name}. Import the map with such rows mended, or if they stand "
        f"for no land, set `allow_unplaced = {unplaced}` under `[sources.{each.source}]` in settings.toml."
    )
