"""The crawl of the whole register: species, herd lists, herds, and then what hangs on each herd and site."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import TYPE_CHECKING

from landbruget.clients.crawl import Crawl
from landbruget.denmark import fvst
from landbruget.denmark.sources.chr.asks import CATTLE, GAP, PIGS, Ask, active_herds, numbers
from landbruget.denmark.sources.chr.gaps import answers, gather, gather_optional, herd_lists
from landbruget.denmark.sources.chr.tables import ANTIBIOTICS, CATTLE_STAYS, CONTACTS, HERDS, SITES
from landbruget.readers.elements import parse
from landbruget.runtime.errors import RefusedError
from landbruget.schema.feeds import Download, Page, Pages, ProgressCallback, Proof, Session

if TYPE_CHECKING:
    from landbruget.denmark.sources.chr.calls import Calls

Herd = tuple[int, int]
"""Its number and its species."""

IN_DIKO = range(12, 16)
FIRST_STAYS = timedelta(days=89)
# Reports come late and are corrected, so each run asks again for the end of what it has.
STAYS_OVERLAP, ANTIBIOTICS_OVERLAP = timedelta(days=30), timedelta(days=365)


@dataclass(frozen=True)
class Snapshot(Download):
    """A download of the livestock register as it stands today, with the movements and antibiotics that are due."""

    url: str
    today: date
    secrets: Mapping[str, str] = field(repr=False)
    known: Mapping[Herd, int] = field(repr=False)
    """The site of each herd that the lake holds as active."""
    covered: Mapping[tuple[str, int, int], date] = field(repr=False)
    """The last day answered, by subject, herd or site, and species."""
    present: Mapping[int, str] = field(repr=False)
    """Each herd's cattle that the overlap should list again, as `tag=day` between commas. There are 1.5 million."""
    held_use: Mapping[tuple[int | None, int | None], int] = field(repr=False)
    """The rows of antibiotic use that the overlap should list again, by site and species."""

    def sample(self, session: Session) -> Sequence[Page]:
        """One call to each service, about the first herd of cattle."""
        calls = self._calls(session)
        species = calls.species()
        cattle = (calls.herd_list(ask, whole=False) for ask in _lists(species) if ask.species == CATTLE)
        herd = next((herd for pages in cattle for herd in sorted(_listed(pages))), None)
        if herd is None:
            raise RefusedError("Expected herds of cattle, but the register lists none. Check the account's access.")
        pages = calls.herd(Ask(HERDS.short_name, *herd))
        for site in _sites(pages, {}).values():
            pages += calls.site(Ask(SITES.short_name, site=site))
            pages += calls.contacts(Ask(CONTACTS.short_name, *herd))
            pages += calls.stays(Ask(CATTLE_STAYS.short_name, *herd, since=self.today))
            with suppress(fvst.NoExplanationError):
                pages += calls.antibiotics(self._antibiotics(site, CATTLE))
        return [species, *pages]

    def fetch(self, session: Session, pages: Pages, on_progress: ProgressCallback) -> Proof:
        calls, crawl = self._calls(session), Crawl(session, pages, on_progress)
        (species,) = crawl.each("species", self.url, ["the list of species"], lambda _: [calls.species()])
        lists, unlisted = herd_lists(crawl, self.url, _lists(species), calls.herd_list)
        listed, said = _listed(lists), fvst.tally(map(fvst.message, lists))
        if not listed:
            pages.abandon()
            raise RefusedError(f"Expected herds, but the register lists none: {said}. Check the account's access.")

        # A herd that has left the list is asked for too: only the register's word closes it.
        herds = sorted({*listed, *self.known})
        asks = [Ask(HERDS.short_name, *herd, listed=herd in listed) for herd in herds]
        active = _sites(answers(crawl, self.url, asks, calls.herd, pack=200), self.known)
        sites = [Ask(SITES.short_name, site=site) for site in sorted(set(active.values()))]
        contacts = [Ask(CONTACTS.short_name, *herd, listed=herd in active) for herd in herds if herd[1] in IN_DIKO]
        stays = [
            self._stays(number, listed=(number, species) in active) for number, species in herds if species == CATTLE
        ]
        kept = {(site, species) for (_, species), site in [*self.known.items(), *active.items()]}
        uses = [self._antibiotics(site, species) for site, species in sorted(kept) if species in (CATTLE, PIGS)]

        # VetStat is another server, with limits of its own. It has its own client, since it may refuse the login.
        vetstat = self._calls(session)

        def use(ask: Ask) -> list[Page]:
            return vetstat.antibiotics(ask, self.held_use.get((ask.site, ask.species), 0))

        def cattle(ask: Ask) -> list[Page]:
            return calls.stays(ask, self._present(ask))

        with ThreadPoolExecutor(1) as beside:
            on_use = beside.submit(gather_optional, crawl, vetstat.vetstat, uses, use, 100, "Data")
            gather(crawl, self.url, sites, calls.site, pack=200)
            notes = gather_optional(crawl, self.url, contacts, calls.contacts, 100, "Flytninger")
            notes += gather_optional(crawl, self.url, stays, cattle, 25, "Enkeltdyrsoplysninger")
        notes += [f"in place of a list of herds, the register said {said}"] * bool(said)
        how = "each list was paged to its end and each herd and site answered, or it is named as a gap"
        return crawl.proof(how, notes=[*unlisted, *on_use.result(), *notes])

    def _calls(self, session: Session) -> "Calls":
        from landbruget.denmark.fvst.client import Client
        from landbruget.denmark.sources.chr.calls import Calls

        return Calls(Client(session, self.secrets), self.url, self.today)

    def _stays(self, herd: int, *, listed: bool) -> Ask:
        last = self.covered.get((CATTLE_STAYS.short_name, herd, CATTLE))
        since = min(last, self.today) - STAYS_OVERLAP if last else self.today - FIRST_STAYS
        return Ask(CATTLE_STAYS.short_name, herd, CATTLE, since=since, listed=listed)

    def _present(self, ask: Ask) -> dict[str, date]:
        pairs = (each.rpartition("=") for each in self.present.get(ask.herd or 0, "").split(","))
        return {animal: date.fromisoformat(day) for animal, _, day in pairs if animal}

    def _antibiotics(self, site: int, species: int) -> Ask:
        """Whole months only. The first is safely inside the service's five years, even if the crawl lasts days."""
        since = (date(self.today.year - 5, self.today.month, 1) + timedelta(days=self.today.day + 34)).replace(day=1)
        if last := self.covered.get((ANTIBIOTICS.short_name, site, species)):
            since = max(since, (last - ANTIBIOTICS_OVERLAP).replace(day=1))
        return Ask(ANTIBIOTICS.short_name, species=species, site=site, since=since)


def _lists(species: Page) -> list[Ask]:
    root = parse(species.body)
    kinds, usages = numbers(root, "DyreArtKode"), numbers(root, "BrugsArtKode")
    if not kinds or len(kinds) != len(usages):
        raise RefusedError(f"Expected pairs of species and usage, but got {len(kinds)} and {len(usages)} codes.")
    pairs = sorted(set(zip(kinds, usages, strict=True)))
    return [Ask(HERDS.short_name, species=kind, usage=usage) for kind, usage in pairs]


def _listed(lists: Iterable[Page]) -> set[Herd]:
    species = ((page, int(fvst.asked(page)["DyreArtKode"])) for page in lists)
    return {(number, kind) for page, kind in species for number in numbers(parse(page.body), "BesNrListe")}


def _sites(pages: Iterable[Page], known: Mapping[Herd, int]) -> dict[Herd, int]:
    """The site of each herd that is active, or that gave no answer and was active before."""
    sites = {}
    for page in pages:
        if page.format == GAP:
            ask, _ = Ask.of_gap(page)
            if (herd := (ask.herd or 0, ask.species or 0)) in known:
                sites[herd] = known[herd]
            continue
        asked = fvst.asked(page)
        for element in active_herds(parse(page.body), page):
            if (site := element.findtext("{*}ChrNummer", "").strip()).isdecimal():
                sites[int(asked["BesaetningsNummer"]), int(asked["DyreArtKode"])] = int(site)
    return sites
