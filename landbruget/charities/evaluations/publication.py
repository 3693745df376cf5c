"""What may be published of an evaluation. Every way to the public passes through here."""

from dataclasses import replace

from landbruget.charities import derivation
from landbruget.charities.evaluations.records import APPROVE_FROM, MIN_DENSITY, Charity, Evaluation
from landbruget.charities.facts import Facts
from landbruget.charities.hashes import digest
from landbruget.charities.narratives.template import from_template
from landbruget.charities.scorer import score


def publishable(ein: str, evaluation: Evaluation, earlier: Evaluation | None = None) -> Evaluation:
    """Return the evaluation with only text that is cleared, and the template where no baseline is.

    Cleared text of an `earlier` evaluation of the same facts stands in for other text that waits.
    """
    same = earlier.narratives if earlier and earlier.input_hash == evaluation.input_hash else {}
    now = evaluation.narratives
    others = [(kind, each) for kind, each in same.items() if kind not in now or each.content != now[kind].content]
    cleared = {kind: each for kind, each in (*others, *now.items()) if each.cleared_by and each.is_by_model}
    return replace(
        evaluation, baseline=cleared.get("baseline") or from_template(ein, evaluation), rich=cleared.get("rich")
    )


def doubt(ein: str, evaluation: Evaluation) -> str | None:
    """Return why a person must see the facts before the charity is published, if there is a reason."""
    if evaluation.density < MIN_DENSITY:
        return f"only {evaluation.density:.0%} of the required facts are known"
    return "its facts are doubtful" if from_template(ein, evaluation).judge_score < APPROVE_FROM else None


def publish(charity: Charity) -> None:
    """Publish the charity's draft, less any text that is not cleared."""
    assert charity.draft
    charity.published = publishable(charity.ein, charity.draft, charity.published)


def withdraw_zakat_tag(charity: Charity) -> None:
    """Take the tag from the published version if the draft has lost it. A donor relies on it, so this cannot wait."""
    old, new = charity.published, charity.draft
    if not old or not new or not old.value("claims_zakat") or new.value("claims_zakat"):
        return
    kept = {name: fact for name, fact in old.facts.items() if "zakat" not in name}
    facts = kept | {name: fact for name, fact in new.facts.items() if "zakat" in name}
    scored = score(derivation.inputs(Facts(facts)), old.as_of)
    bare = replace(old, input_hash=digest(old.input_hash), facts=facts, score=scored, baseline=None, rich=None)
    charity.published = publishable(charity.ein, bare)
    charity.note("process", "the zakat tag was withdrawn")
