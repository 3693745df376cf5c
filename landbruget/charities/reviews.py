"""A person's decisions. Each is one commit, about the very version that was shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from landbruget.charities.eins import dashed
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.publication import publish
from landbruget.charities.evaluations.records import Charity, Reason, State
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import ConflictError, UsageError

PHASE = "review"


def waiting(lake: Lake) -> list[Charity]:
    """Return the charities that wait for a person."""
    return [*store.load(lake, keep=lambda charity: charity.awaits_review).values()]


def approve(
    lake: Lake, shown: Charity, *, with_text: bool = True, then_rich: bool = False, force: bool = False
) -> Charity:
    """Publish the draft, and approve or decline the model's text that waits. Only `force` approves text that failed."""
    with _deciding(lake, shown) as charity:
        draft = charity.draft
        if not draft or not draft.baseline or draft.unfit:
            advice = f"It is {draft.unfit}." if draft and draft.unfit else "Run `landbruget charities run` first."
            raise UsageError(f"{dashed(charity.ein)} has no baseline narrative to approve. {advice}")
        reason = "approved" if with_text else "approved without the model's text"
        if charity.has_update:
            charity.is_flagged = False
            charity.note(PHASE, f"the new data was {reason}")
        elif charity.has_waiting_text and charity.state in (State.RICH_QUEUED, State.APPROVED):
            charity.note(PHASE, reason)
        else:
            charity.move(State.RICH_QUEUED if then_rich else State.APPROVED, PHASE, reason, force=force)
        charity.draft = draft.with_narratives(
            {
                kind: replace(each, review="approved" if with_text else "declined")
                for kind, each in draft.narratives.items()
                if each.is_waiting
                or (force and each.content and each.is_by_model and not (with_text and each.cleared_by))
            }
        )
        if force and not with_text:
            charity.published = None
        publish(charity)
    return charity


def reject(lake: Lake, shown: Charity, why: Reason, *, force: bool = False) -> Charity:
    """Reject a charity and withdraw it. Of an approved one with new data it rejects that data, unless forced."""
    with _deciding(lake, shown) as charity:
        if charity.has_update and not force:
            charity.is_flagged = False
            charity.note(PHASE, f"the new data was rejected ({why}), and the approved version stands")
        else:
            charity.reject(why, PHASE, force=force)
    return charity


@contextmanager
def _deciding(lake: Lake, shown: Charity) -> Iterator[Charity]:
    with store.editing(lake, [shown.ein]) as charities:
        charity = charities[shown.ein]
        if len(charity.log) != len(shown.log):
            raise ConflictError(f"{dashed(shown.ein)} has changed since it was shown. Review it again.")
        yield charity
