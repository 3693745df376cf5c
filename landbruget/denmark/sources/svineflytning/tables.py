from dataclasses import replace

from landbruget.denmark.fvst import Day
from landbruget.schema.columns import Code, Column, Flag, Integer, Kind, Text
from landbruget.schema.identifiers import CHR, MUNICIPALITY_CODE
from landbruget.schema.tables import Filled, Merge, Reading, Table

ClockTime = Kind("TIME", "try_strptime(printf('%04d', read_integer({})), '%H%M')::TIME")
DanishTime = Kind(
    "TIMESTAMP",
    "CASE WHEN has_zone({}) THEN read_timestamp({}) "
    "ELSE timezone('UTC', timezone('Europe/Copenhagen', read_timestamp({}))) END",
)

IDENTITY = (
    Code("origin", "Oprindelse", doc="The register's table; `INDL` is domestic.", required=True),
    Integer("movement_id", "Id", doc="The record's number, within its origin.", required=True),
    Day("change_window", "RegistreringsDatoFra", doc="The first of the three days in which it was last changed."),
)
KEY = ("origin", "movement_id")


def _party(role: str, wire: str) -> tuple[Column, ...]:
    return (
        Code(f"{role}_country", f"{wire}/Landekode", doc=f"The {role}'s country, in two letters."),
        replace(
            CHR.read_from(f"{wire}/ChrNummer"), name=f"{role}_chr", doc=f"The {role}'s site. A foreign one has none."
        ),
        Text(f"{role}_herd_number", f"{wire}/BesaetningsNummer", doc=f"The {role}'s herd, Danish or foreign."),
        replace(MUNICIPALITY_CODE.read_from(f"{wire}/Ejendom/KommuneNummer"), name=f"{role}_municipality_code"),
    )


def _vehicles(prefix: str, wire: str, used: str) -> tuple[Column, ...]:
    return tuple(
        column
        for name, part in (("lorry", "Forvogn"), ("trailer", "Haenger"))
        for column in (
            Code(f"{prefix}{name}_country", f"{wire}/{part}/Landekode", doc=f"Where the {name}{used} is registered."),
            Text(f"{prefix}{name}_plate", f"{wire}/{part}/RegNr", doc="Its number plate.", personal=True),
        )
    )


WINDOWS = Table(
    "silver.svineflytning_windows",
    "The three-day windows of change dates that have been fetched in full.",
    columns=(
        Day("first_day", "RegistreringsDatoFra", doc="Windows follow each other from 1 June 2012."),
        Day("last_day", "RegistreringsDatoTil", doc="The last day that was asked for."),
        Flag("is_final", "final", doc="The window had ended when it was fetched. If not, it is fetched again."),
    ),
    key=("first_day",),
    read=Reading(of_requests=True),
    write=Merge(),
)

DELETIONS = Table(
    "silver.svineflytning_deletions",
    "Pig movements that have been withdrawn, remembered so that no backfill brings one back.",
    columns=IDENTITY,
    key=KEY,
    write=Merge(),
    version="change_window",
    ignore=("Handling",),
    may_be_empty=True,
)

MOVEMENTS = Table(
    "silver.svineflytning",
    "Reported transports of live or dead pigs, each in its latest version.",
    columns=(
        *IDENTITY,
        Code("action", "Handling", doc="`ret` for a current version.", required=True),
        Day("moved_on", "FlytteTidspunkt/SvineflytDato", doc="The day of the move."),
        ClockTime("moved_at", "FlytteTidspunkt/SvineflytTidspunkt", doc="The time of day, in Denmark."),
        Integer("order_in_day", "FlytteTidspunkt/SvineflytRaekkefoelge", doc="Its order that day; seldom given."),
        *_party("sender", "Afsender"),
        *_party("receiver", "Modtager"),
        Integer("animals", "AntalDyr/AntalDyrIAlt", doc="Pigs in all."),
        Integer("dead_sows", "AntalDyr/AntalSoer", doc="Dead sows."),
        Integer("dead_finishers", "AntalDyr/AntalSlagtesvin", doc="Dead finishing pigs."),
        Integer("containers_190_l", "AntalDyr/Antal190LitersContainere", doc="Containers of 190 litres."),
        Integer("containers_240_l", "AntalDyr/Antal240LitersContainere", doc="Containers of 240 litres."),
        *_vehicles("", "Koeretoej", ""),
        *_vehicles("reload_", "Omlaesser", " used for reloading"),
        Text("traces_document", "TracesDokument", doc="For a move across the border."),
        Text("health_certificate", "Sundhedscertifikat", doc="For a move across the border."),
        DanishTime("reported_at", "IndberetningForetaget", doc="When it was reported, in UTC."),
    ),
    key=KEY,
    write=Merge(deleted="lower(action) = 'slet'", deletions=DELETIONS),
    version="change_window",
    ignore=(
        "IndberetterLogon",
        *(
            f"{party}/Ejendom/{name}"
            for party in ("Afsender", "Modtager")
            for name in ("Adresse", "ByNavn", "PostNummer", "PostDistrikt", "KommuneNavn")
        ),
    ),
    expect=(Filled("moved_on", 0.95), Filled("sender_country", 0.95)),
    national_rows=1_300_000,
    may_be_empty=True,
)
