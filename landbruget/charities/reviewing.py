"""A person's decisions. Each is one commit, about the very version that was shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from landbruget.charities.eins import dashed
from landbruget.charities.evaluations import store
from landbruget.charities.evaluations.records import Charity, Reason, State
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import ConflictError, UsageError

PHASE = "review"


def awaits_review(charity: Charity) -> bool:
    return charity.has_update or charity.state in (State.BASELINE_REVIEW, State.RICH_REVIEW)


def approve(lake: Lake, shown: Charity, *, then_rich: bool = False, force: bool = False) -> Charity:
    with _deciding(lake, shown) as charity:
        draft, ein = charity.draft, dashed(charity.ein)
        if not draft or not draft.baseline or not draft.baseline.content or draft.unfit:
            advice = f"It is {draft.unfit}." if draft and draft.unfit else "Run `landbruget charities run` first."
            raise UsageError(f"{ein} has no baseline narrative to approve. {advice}")
        if not draft.baseline.is_usable and not force:
            raise UsageError(
                f"The baseline of {ein} was judged {draft.baseline.judge_score}, which rejects it. Have it written "
                f"again with `landbruget charities baseline --ein {ein} --force`, or approve it with --force."
            )
        if charity.has_update:
            charity.is_flagged = False
            charity.note(PHASE, "the new data was approved")
        else:
            charity.move(State.RICH_QUEUED if then_rich else State.APPROVED, PHASE, "approved", force=force)
        charity.published = draft if not draft.rich or draft.rich.is_usable else replace(draft, rich=None)
    return charity


def reject(lake: Lake, shown: Charity, why: Reason, *, force: bool = False) -> Charity:
    """Of an approved charity with new data, it rejects that data, unless it is forced."""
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
