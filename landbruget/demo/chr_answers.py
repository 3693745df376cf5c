"""How the replicas of the livestock register and VetStat answer each operation."""

from datetime import date

from landbruget.demo.fvst import (
    Fields,
    MessageError,
    Row,
    ServerError,
    children,
    element,
    elements,
    matching,
    positions,
    tag,
    today,
)
from landbruget.demo.store import View

CATEGORIES = ("Voksne dyr", "Ungdyr")


def species(fields: Fields, view: View) -> str:
    """Answer with every pair of species and usage."""
    return elements("Response", view.store.rows("chr:species").table.to_pylist())


def herd_list(fields: Fields, view: View) -> str:
    """Answer with a page of the active herds of a species and usage."""
    herds = view.store.rows("chr:herds").table.select(["BesaetningsNummer", "BrugsArtKode", "DatoOphoer"])
    kept = herds.take(positions(view, "chr:herds", "DyreArtKode", fields["DyreArtKode"])).to_pydict().values()
    wanted, start = int(fields["BrugsArtKode"]), int(fields.get("FraBesNr", 0))
    numbers = sorted(n for n, usage, closed in zip(*kept, strict=True) if usage == wanted and not closed and n >= start)
    if not numbers:
        raise MessageError("Ingen data fundet")
    page = numbers[: max(2, len(herds) // 50)]
    content = tag("BesaetningsnummerListe", "".join(tag("BesNrListe", str(number)) for number in page))
    more = len(page) < len(numbers)
    return tag("Response", content, antal=len(page), FraBesNr=page[0], TilBesNr=page[-1], FlereBesaetninger=more)


def herd(fields: Fields, view: View) -> str:
    """Answer with one herd's details and sizes."""
    found = _of_species(fields, matching(view, "chr:herds", "BesaetningsNummer", fields["BesaetningsNummer"]))
    if not found:
        raise MessageError("Besætningen findes ikke")
    (row,) = found
    if row["DatoOphoer"] and fields.get("vis") != "OphoerteBesaetninger":
        raise MessageError("Besætningen er ophørt")
    sizes = {}
    if (total := row["animals"]) is not None and not row["DatoOphoer"]:
        sizes = {CATEGORIES[0]: total // 3, CATEGORIES[1]: total - total // 3, f"{row['DyreArtTekst']} i alt": total}
    listed = ({"BesaetningsStoerrelseTekst": name, "BesaetningsStoerrelse": size} for name, size in sizes.items())
    return tag("Response", tag("Besaetning", children(row) + elements("BesStr", listed)))


def site(fields: Fields, view: View) -> str:
    """Answer with one site's details and veterinary events."""
    found = matching(view, "chr:sites", "ChrNummer", fields["ChrNummer"])
    if not found:
        raise MessageError("Ejendommen findes ikke")
    events = matching(view, "chr:events", "chr", fields["ChrNummer"])
    problems = "Ja" if any(event["VeterinaerStatusKode"] != "FRI" for event in events) else "Nej"
    health = tag(
        "VeterinaereHaendelser", tag("VeterinaereProblemer", problems) + elements("VeterinaerHaendelse", events)
    )
    return tag("Response", tag("EjendomsOplysninger", children(found[0]) + health))


def contacts(fields: Fields, view: View) -> str:
    """Answer with one herd's movements."""
    moves = matching(view, "chr:contacts", "herd", fields["BesaetningsNummer"])
    moves = [move for move in moves if move["species"] == int(fields["DyreArtKode"])]
    return tag("Response", tag("BesaetningsNummer", fields["BesaetningsNummer"]) + elements("Flytninger", moves))


def stays(fields: Fields, view: View) -> str:
    """Answer with the stays of cattle in one herd during a period."""
    first, last = (date.fromisoformat(fields[name]) for name in ("PeriodeFra", "PeriodeTil"))
    found = matching(view, "chr:stays", "herd", fields["BesaetningsNummer"])
    found = [stay for stay in found if stay["DatoIndgaaet"] <= last and (stay["DatoAfgaaet"] or first) >= first]
    if not found:
        raise MessageError("Der er ikke registreret dyr på besætningen")
    return tag("Response", elements("Enkeltdyrsoplysninger", found))


def antibiotics(fields: Fields, view: View) -> str:
    """Answer with one site's antibiotic use during a period."""
    first, last = (date.fromisoformat(fields[name]).timetuple()[:3] for name in ("PeriodeFra", "PeriodeTil"))
    if first < (today().year - 5, today().month, today().day):
        raise MessageError("Startdato må maksimalt ligge 5 år tilbage i tid", "VETWS004")
    if not len(positions(view, "chr:sites", "ChrNummer", fields["CHRNummer"])):
        raise MessageError("CHR-nummer findes ikke", "VETWS008")
    uses = _of_species(fields, matching(view, "chr:antibiotics", "CHRNummer", fields["CHRNummer"]))
    asked = [use for use in uses if first[:2] <= (use["Aar"], use["Maaned"]) <= last[:2]]
    # The guide promises an empty list, but another client has found HTTP 500 to be usual. Odd sites get that.
    if not asked and int(fields["CHRNummer"]) % 2:
        raise ServerError
    return tag("Response", "".join(element("Data", use) for use in asked))


def _of_species(fields: Fields, rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["DyreArtKode"] == int(fields["DyreArtKode"])]
