"""What may be published of an evaluation. Every way to the public passes through here."""

from dataclasses import replace

from landbruget.charities.evaluations.records import Charity, Evaluation
from landbruget.charities.narratives.template import from_template


def publishable(ein: str, evaluation: Evaluation, earlier: Evaluation | None = None) -> Evaluation:
    """Return the evaluation with only text that is cleared, and the template where no baseline is.

    Cleared text of an `earlier` evaluation of the same facts stands in for text that waits.
    """
    same = earlier.narratives if earlier and earlier.input_hash == evaluation.input_hash else {}
    cleared = {kind: each for kind, each in (*same.items(), *evaluation.narratives.items()) if each.cleared_by}
    return replace(
        evaluation, baseline=cleared.get("baseline") or from_template(ein, evaluation), rich=cleared.get("rich")
    )


def publish(charity: Charity) -> None:
    """Publish the charity's draft, less any text that is not cleared."""
    assert charity.draft
    charity.published = publishable(charity.ein, charity.draft, charity.published)
