"""The SQL rules for identifiers and values."""

from pathlib import Path

from landbruget.runtime import duck
from landbruget.runtime.errors import UsageError


def install(con: duck.Connection, *, spatial: bool = True) -> None:
    """Define the SQL macros on a connection. `spatial` says whether the connection has that extension."""
    con.execute(_rules("identifiers") + _rules("values") + _rules("shapes") * spatial)


def typed_cvr(text: str) -> str:
    """Validate a company number that a person typed. The error does not repeat it, since it may be a CPR number."""
    with duck.connect() as con:
        con.execute(_rules("identifiers"))
        cvr, valid = duck.row(con, f"SELECT read_cvr({duck.literal(text.strip())}) AS cvr, is_valid_cvr(cvr)")
    if not valid:
        seen = f"{cvr} is not one: its check digit is wrong, or it starts with 0" if cvr else "this is not one"
        raise UsageError(f"Expected a CVR number of eight digits, but {seen}. Check it at datacvr.virk.dk.")
    return cvr


def _rules(name: str) -> str:
    return Path(__file__).with_name(f"{name}.sql").read_text(encoding="utf-8")
