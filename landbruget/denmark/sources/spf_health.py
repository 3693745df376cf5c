from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any

from landbruget.clients.crawl import Crawl, tolerated_failures
from landbruget.clients.replies import json_object
from landbruget.readers.row_feed import Row, RowFeed
from landbruget.runtime.errors import FetchError, RefusedError
from landbruget.runtime.hashing import short_hash
from landbruget.schema.columns import Date, Flag, Integer, Text
from landbruget.schema.feeds import (
    UNANSWERED,
    Download,
    FetchContext,
    FetchPart,
    NothingToFetch,
    Page,
    Pages,
    ProgressCallback,
    Proof,
    Reply,
    Session,
)
from landbruget.schema.identifiers import CHR
from landbruget.schema.sources import UNKNOWN_LICENCE, Cadence, Evidence, Source
from landbruget.schema.tables import Filled, History, Table

PIG_HERDS = "SELECT DISTINCT herd_number FROM silver.herds WHERE species_code = 15 AND valid_to IS NULL ORDER BY 1"
UNKNOWN_HERD = "unknown herd"
HERDS_A_PACK = 60
"""Two minutes' work, which is the most that an interruption loses."""
HERDS_SAMPLED = 10
ERRORS_FOR_A_HERD = (400, 410, 422, 500)
"""The statuses that may be about one herd. The others say that the server is down, busy or closed to us."""
LEAST_SHARE = 0.5
"""Of the herds that have a status in the lake, this share must get one again."""
NO_HERD = 1
"""Lower than any herd's number. Until the lake has herds, `doctor` asks for it to see that the server answers."""
NO_VALUE = ("0001-01-01", "Ingen data fundet")

HEALTH = Table(
    "silver.spf_health",
    "The health status of pig herds. The scheme serves only the present, so each state is kept.",
    columns=(
        Integer("herd_number", "herdNumber", doc="The herd, as in `silver.herds`.", required=True),
        CHR.read_from("chrNumber"),
        Text("health_status", "healthData.healthStatus", doc="Such as `Blå SPF + Myc`. `Ukendt` is unknown."),
        Flag.derived("has_status", "lower(health_status) <> 'ukendt'", doc="A herd outside the scheme has none."),
        Text("status_colour", "healthData.healthStatusColor", doc="Red is breeding, blue production, green new."),
        Text("conditional_status", "healthData.conditionalStatus", doc="`Nej` if the status has no condition."),
        Text("supplementary_status", "healthData.supplementaryStatus", doc="Additions to the status."),
        Text("active_conditions", "activeConditionalStatus", doc="A JSON list.", personal=True),
        Text("monitored_diseases", "healthControlInfo", doc="A JSON list of diseases tested for, not those found."),
        Flag("danish_approved", "danishCertificate.approved", doc="Approved under the DANISH product standard."),
        Flag("danish_expired", "danishCertificate.isExpired", doc="That approval has expired."),
        Date("danish_certified_on", "danishCertificate.date", doc="The certificate's date."),
        Date("danish_expires_on", "danishCertificate.expiryDate", doc="Its expiry."),
        Text("danish_certificate", "danishCertificate.pdfFileName", doc="Its file name.", personal=True),
        Date("salmonella_date", "salmonellaData.salmonellaDate", doc="The date of the salmonella status."),
        Text("salmonella_status", "salmonellaData.salmonellaStatus", doc="The status."),
        Text("salmonella_levels", "salmonellaData.salmonellaLevel", doc="A JSON list."),
        Text("salmonella_indexes", "salmonellaData.salmonellaIndexes", doc="A JSON list."),
        Text("salmonella_tests", "salmonellaData.salmonellaTestResults", doc="A JSON list.", personal=True),
        Flag("salmonella_has_details", "salmonellaData.hasIndexDetails", doc="The scheme has more on the index."),
        Flag("salmonella_shown", "salmonellaData.showData", doc="If false, empty lists say nothing about the herd."),
        Text("delivery_options", "deliveryOptions", doc="How pigs may leave the herd; a JSON list."),
        Text("reception_options", "receptionOptions", doc="How they may arrive; a JSON list."),
        Text("jointly_run_farms", "susCoRunningFarms", doc="A JSON list.", personal=True),
    ),
    key=("herd_number",),
    write=History(),
    ignore=(
        *("ownerNumber", "name", "veterinarians", "hasAccessToDetails", "googleAnalytics"),
        *(f"address.{part}" for part in ("farmName", "line1", "postalCode", "city", "name")),
    ),
    expect=(Filled("health_status", 0.8),),
)


@dataclass(frozen=True)
class Herds(Download):
    url: str
    digest: str
    numbers: tuple[int, ...] = field(repr=False)
    known: int = field(default=0, repr=False)
    """How many of them have a status in the lake."""

    def sample(self, session: Session) -> Sequence[Page]:
        numbers = self.numbers[:: max(1, len(self.numbers) // HERDS_SAMPLED)][:HERDS_SAMPLED]
        for number in numbers:
            if (page := self.get(session, number)).format == f"herd {number}":
                return [page]
        raise RefusedError(
            f"Expected a herd, but got HTTP 404 or an error for {', '.join(map(str, numbers))}. Check the address, "
            "or load today's herds with `landbruget run chr`."
        )

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        crawl, lapses = Crawl(session, pages, on_progress), (tolerated_failures(len(self.numbers)), _unanswered)
        replies = crawl.each("herds", self.url, self.numbers, lambda n: [self.get(session, n)], HERDS_A_PACK, lapses)
        formats = [reply.format for reply in replies]
        rows, unknown = len(formats) - formats.count(UNKNOWN_HERD), formats.count(UNKNOWN_HERD)
        answered = rows - sum(each.startswith(UNANSWERED) for each in formats)
        if answered < rows and answered < max(self.known * LEAST_SHARE, 1):
            pages.abandon()
            raise FetchError(
                f"Of {len(formats):,} herds, {rows - answered:,} got an error and only {answered:,} a status, "
                f"where the lake has one for {self.known:,}. Run again later."
            )
        return crawl.proof(f"each of {len(self.numbers):,} pig herds was asked for, and {unknown:,} are unknown", rows)

    def get(self, session: Session, number: int) -> Page:
        def check(reply: Reply) -> None:
            if reply.status < 300 and not isinstance(json_object(reply, "ownerDetailInfo")["ownerDetailInfo"], dict):
                raise RefusedError("Expected an object in ownerDetailInfo. Check the address, or correct the source.")

        address = f"{self.url.rstrip('/')}/{number}/da/false/0/0/false"
        # The host gets a request every two seconds, so the session's six attempts would take too long.
        for _ in range(2):
            reply = session.get(address, {"format": "json"}, accept=(404, *ERRORS_FOR_A_HERD), check=check)
            if reply.status not in ERRORS_FOR_A_HERD:
                return replace(reply, format=UNKNOWN_HERD if reply.status == 404 else f"herd {number}")
        return replace(reply, format=_unanswered(number).format)


def _unanswered(number: int) -> Page:
    return Page(b"", "", datetime.now(UTC), f"{UNANSWERED}herd {number}")


@dataclass(frozen=True)
class Scheme(RowFeed):
    url: str = "https://spfsus.dk/api/farm"

    def parts(self, session: Session, context: FetchContext) -> Sequence[FetchPart]:
        herds = tuple(number for (number,) in context.lake.execute(PIG_HERDS).fetchall())
        if not herds:
            if context.sampling:
                Herds(self.url, "", ()).get(session, NO_HERD)
            raise NothingToFetch("no pig herds to ask about; load them with `landbruget run chr`")
        held = f"SELECT count(*) FROM {HEALTH.name} WHERE valid_to IS NULL AND herd_number IN ({PIG_HERDS})"
        ((known,),) = context.lake.execute(held).fetchall()
        return [FetchPart("", Herds(self.url, short_hash(repr(herds)), herds, known))]

    def rows(self, table: str, page: Page) -> Iterable[Row]:
        if page.format == UNKNOWN_HERD:
            return []
        # A rejected row that names the herd keeps its last known state standing.
        asked = page.format.rpartition(" ")[2]
        if page.format.startswith(UNANSWERED):
            return [{"herdNumber": asked, "_problem": page.format}]
        reply = json_object(page, "ownerDetailInfo")
        row = dict(_leaves({**reply.pop("ownerDetailInfo"), **(reply.pop("healthStatus", None) or {}), **reply}))
        if str(row.get("herdNumber", asked)).strip().lstrip("0") != asked:
            row |= {"herdNumber": asked, "_problem": "a reply that is not for the herd asked about"}
        return [row]


def _leaves(members: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for name, value in members.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        elif value is not None and not (isinstance(value, str) and value.startswith(NO_VALUE)):
            yield prefix + name, value


SOURCE = Source(
    name="spf_health",
    title="Health status of pig herds (SPF)",
    publisher="SPF-Sundhedsstyringen, an industry scheme",
    licence=UNKNOWN_LICENCE,
    evidence=Evidence.OTHER_CLIENTS,
    cadence=Cadence.WEEKLY,
    feed=Scheme(),
    tables=(HEALTH,),
    needs=("silver.herds",),
    unconfirmed="The terms of use, the rate limit, and all values of a herd that has a status.",
)
