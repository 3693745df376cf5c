"""Reads a firm's legal owners from its document. Beneficial owners are skipped, and no person is identified."""

from collections.abc import Iterator
from datetime import date, timedelta
from itertools import pairwise
from typing import Any

Document = dict[str, Any]

RELATIONS = "deltagerRelation"
PATHS = tuple(
    f"{RELATIONS}.{path}"
    for path in (
        "deltager.enhedstype",
        "deltager.forretningsnoegle",
        "organisationer.hovedtype",
        "organisationer.organisationsNavn.navn",
        "organisationer.medlemsData.attributter",
    )
)
"""What to request of each participant: not its name, its address or the register's id of it."""
SHARES = {"capital": "EJERANDEL_PROCENT", "votes": "EJERANDEL_STEMMERET_PROCENT"}
KINDS = {"VIRKSOMHED": "firm", "PERSON": "person"}
DAY = timedelta(days=1)


def legal_owners(firm: Document) -> list[Document] | None:
    """Return an entry for each owner and period with unchanged shares, or None if the document does not tell."""
    if firm.get(RELATIONS) is None:
        return None
    try:
        return [holding for relation in firm[RELATIONS] for holding in _holdings(relation)]
    except ValueError:
        return None


def owning_firms(firm: Document) -> set[str]:
    """Return the CVR numbers of the firms that own or have owned a part of this one."""
    return {holding["cvr"] for holding in legal_owners(firm) or () if holding["cvr"]}


def _holdings(relation: Document) -> Iterator[Document]:
    participant = relation.get("deltager") or {}
    kind, number = KINDS.get(participant.get("enhedstype", ""), "other"), str(participant.get("forretningsnoegle"))
    cvr = number if kind == "firm" and number.isdigit() and len(number) == 8 else None
    values = {name: sorted(_values(relation, attribute)) for name, attribute in SHARES.items()}
    changes = sorted({day for dated in values.values() for start, end, _ in dated for day in (start, end)})
    for first, after in pairwise(changes):
        # Where two values overlap, the one that began last holds.
        shares = {name: share for name in SHARES for start, end, share in values[name] if start <= first < end}
        if shares:
            days = {"from": None if first == date.min else first, "to": None if after == date.max else after - DAY}
            yield {"kind": kind, "cvr": cvr, **days, **shares}


def _values(relation: Document, attribute: str) -> Iterator[tuple[date, date, float]]:
    """Yield each share of one kind in the register of legal owners, after its first day and the day after its last."""
    for role in relation.get("organisationer") or ():
        # Beneficial owners have the same main type and the same attributes, under another name.
        names = {name.get("navn") for name in role.get("organisationsNavn") or ()}
        if role.get("hovedtype") != "REGISTER" or names != {"EJERREGISTER"}:
            continue
        attributes = (each for member in role.get("medlemsData") or () for each in member.get("attributter") or ())
        for value in (v for each in attributes if each.get("type") == attribute for v in each.get("vaerdier") or ()):
            first, last = map((value.get("periode") or {}).get, ("gyldigFra", "gyldigTil"))
            if not 0 <= (share := float(str(value.get("vaerdi")))) <= 1:
                raise ValueError("A share is a fraction.")
            after = min(date.fromisoformat(last[:10]), date.max - DAY) + DAY if last else date.max
            yield date.fromisoformat(first[:10]) if first else date.min, after, share
