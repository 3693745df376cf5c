"""Corrects the records of the first format.

It published a model's text on the word of rules alone, took teaching about zakat for a claim, and counted what a site
was not found to say as absent. `upgrade` mends what the record itself shows, and `reassess` the rest.
"""

from collections.abc import Collection, Sequence
from dataclasses import replace

from landbruget.charities import derivation, zakat
from landbruget.charities.evaluations.publication import publish, publishable
from landbruget.charities.evaluations.records import KINDS, Charity, Decision, Evaluation, Narrative, State
from landbruget.charities.facts import CANDID, IRS, NAVIGATOR, PROPUBLICA, WEBSITE, Facts
from landbruget.charities.narratives.template import from_template
from landbruget.charities.scorer import score

APPROVALS = ("approved", "the new data was approved")


def upgrade(charity: Charity) -> None:
    """Score a record of the first format again from its own facts, and withhold text that no person approved."""
    of_draft, of_published = _approved_kinds(charity.log)
    charity.entry = replace(charity.entry, hidden=charity.entry.hidden or None)
    if charity.draft:
        charity.draft = _corrected(charity.ein, _marked(charity.draft, of_draft))
    if charity.published:
        charity.published = publishable(charity.ein, _corrected(charity.ein, _marked(charity.published, of_published)))


def reassess(charity: Charity, new: Evaluation) -> bool:
    """Put today's reading of the website in place of an outdated draft, and publish it if the draft was published.

    It returns False, and changes nothing, if the other sources have changed too, since that is new data.
    """
    old, was_published = charity.draft, charity.is_draft_published
    if not old or not old.is_outdated or _registered(old) != _registered(new):
        return False
    charity.draft = _with_text_of(charity.ein, old, new)
    if was_published:
        publish(charity)
    charity.note("process", "assessed again under newer rules")
    return True


def reopen(charity: Charity) -> None:
    """Queue again a charity that the first format rejected because a model's narrative had failed."""
    decided = next((each.phase for each in reversed(charity.log) if each.phase in (*KINDS, "review")), None)
    if charity.state is State.REJECTED and decided in KINDS and charity.draft and not charity.draft.unfit:
        is_rich = decided == "rich" and charity.draft.baseline
        charity.rewind(State.RICH_QUEUED if is_rich else State.BASELINE_QUEUED, "process", "judged again", force=True)
        if is_rich:
            publish(charity)


def _registered(evaluation: Evaluation) -> set[tuple[str, str]]:
    registers = (IRS, PROPUBLICA, CANDID, NAVIGATOR)
    facts = ((name, fact) for name, fact in evaluation.facts.items() if fact.source in registers)
    return {
        (name.partition(".")[0], str(fact.value)) for name, fact in facts if not name.startswith(("places", "claims"))
    }


def _corrected(ein: str, old: Evaluation) -> Evaluation:
    facts, claim = Facts(dict(old.facts)), old.facts.get("claims_zakat")
    if claim and claim.value and claim.source == WEBSITE:
        quote = claim.quote or ""
        if zakat.meaning(quote, facts["name"]) is not zakat.Meaning.CLAIM and not zakat.is_button(quote):
            facts.chosen["zakat_is_unclear"] = facts.chosen.pop("claims_zakat")
            facts.chosen.pop("zakat_detail", None)
    scored = score(derivation.inputs(facts), old.as_of)
    return _with_text_of(ein, old, replace(old, facts=facts.chosen, score=scored, is_outdated=True))


def _with_text_of(ein: str, old: Evaluation, new: Evaluation) -> Evaluation:
    """A model's text is kept, to be judged again. A person's approval of it lapses if the score or the tag changed."""
    is_same = (old.score.total, old.wallet_tag) == (new.score.total, new.wallet_tag)

    def carried(text: Narrative) -> Narrative:
        if not text.is_by_model:
            return from_template(ein, new)
        review = text.review if is_same or text.review == "declined" else None
        issues = [issue for issue in text.issues if issue.check != "facts"]
        return replace(text, issues=issues, review=review, judge=None, verdicts=[], verified_by=None)

    return new.with_narratives({kind: carried(text) for kind, text in old.narratives.items()})


def _approved_kinds(log: Sequence[Decision]) -> tuple[set[str], set[str]]:
    """The narratives that a person approved, of the draft and of the published version. Only the log tells."""
    draft, published = set[str](), set[str]()
    for decision in log:
        if decision.phase == "review" and decision.reason in APPROVALS:
            draft = published = set(KINDS)
        elif decision.phase == "process":
            draft = published if decision.reason == "the data is again what was approved" else set()
        elif decision.phase in KINDS:
            draft = draft & {"baseline"} if decision.phase == "rich" else set()
            if decision.reason.startswith("passed"):
                published = draft
    return draft, published


def _marked(evaluation: Evaluation, approved: Collection[str]) -> Evaluation:
    written = evaluation.narratives.items()
    # Approving a charity never published a rich narrative that had failed.
    seen = {kind: each for kind, each in written if kind in approved and (kind == "baseline" or each.is_usable)}
    return evaluation.with_narratives({kind: replace(each, review="approved") for kind, each in seen.items()})
