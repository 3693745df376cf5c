"""What to look at after a run for an area."""

from cli.terminal import as_called, plain
from landbruget.lake.lake import Lake
from landbruget.runtime import duck
from landbruget.runtime.home import Home
from landbruget.schema.areas import Area

QUERY = (
    "SELECT cvr, round(bnbo_m2 / 1e4, 1) AS bnbo_ha FROM gold.company_environment "
    "WHERE year = {year} ORDER BY 2 DESC LIMIT 10"
)


def print_next_steps(home: Home, area: Area) -> None:
    """Print how many fields the area has, and commands to try. Prints nothing if its fields failed to load."""
    lake, command = Lake(home), as_called(home)
    state = lake.state()
    built = {version.partition for version in state.of("gold.field_environment")}
    maps = [version for version in state.of("silver.fields") if version.partition in built]
    if not (versions := [v for v in maps if v.complete or any(held.contains(area.box) for held in v.areas)]):
        return
    year = versions[-1].partition
    inside = f"FROM gold.field_environment WHERE year = {year} AND ST_Intersects(geometry, ST_MakeEnvelope{area.box})"
    with lake.connect("spatial") as con:
        (fields,) = duck.row(con, f"SELECT count(*) {inside}")
        firms = con.execute(f"SELECT cvr {inside} AND cvr_valid GROUP BY cvr ORDER BY sum(area_m2) DESC, cvr LIMIT 1")
        largest = firms.fetchone()
    place = f"The box around {area.name}" if area.name[0].isalpha() else f"The box {area.name}"
    if not fields:
        print(plain(f"\n{place} has no fields in {year}. Try another --area."))
        return
    partial = "" if versions[-1].complete else " Firms' totals and ranks cover only what has been fetched."
    steps = {
        "report": "a map of the fields, and the firms",
        **({f"company {largest[0]}": "the firm with the most land there"} if largest else {}),
        "run --area NAME": "adds another area",
        "run pesticide_dataset": "an estimate of the spraying on each field in Denmark; 2.6 GB",
    }
    lines = [f"\n{place} has {fields:,} fields in {year}.{partial} Try next:"]
    lines += [f"  {command} {step:21} # {what}" for step, what in steps.items()]
    lines.insert(-2, f'  {command} sql "{QUERY.format(year=year)}"')
    lines.append("The area is not remembered: `run` without --area, and `serve`, fetch all of Denmark.")
    print(plain("\n".join(lines)))
