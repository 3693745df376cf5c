"""The review menu."""

from cli import charity_pages
from cli.charity_prompts import choose, line
from cli.terminal import say
from landbruget.charities import reviews
from landbruget.charities.evaluations.records import Charity, Reason, State
from landbruget.lake.lake import Lake
from landbruget.runtime.errors import ConflictError, UsageError

WITHOUT_TEXT = "without the model's text"
REASONS = [Reason.QUALITY_ISSUE, *(r for r in Reason if r not in (Reason.QUALITY_ISSUE, Reason.GENERATION_FAILED))]


def review(lake: Lake, ein: str | None, force: bool) -> None:
    """Go through what waits for a person, or one charity, and export if anything was decided."""
    queue = [charity_pages.one(lake, ein)] if ein else reviews.waiting(lake)
    before = lake.state().snapshot
    try:
        for number, charity in enumerate(queue, 1):
            print(f"\n[{number} of {len(queue)}]")
            charity_pages.write(charity_pages.standing(charity))
            charity_pages.write(charity_pages.unpublished_text(charity))
            _decide(lake, charity, force, is_alone=bool(ein))
    except (EOFError, KeyboardInterrupt):
        print()
    if not queue:
        print("Nothing awaits review.")
    elif lake.state().snapshot != before:
        charity_pages.export(lake)
        say("The next run uploads this, and so does `landbruget upload --lake charities`.")


def _decide(lake: Lake, charity: Charity, force: bool, *, is_alone: bool) -> None:
    choices = ["inspect", "approve", *["baseline only, then rich"] * (charity.state is State.BASELINE_REVIEW)]
    choices += [WITHOUT_TEXT] * (force or any(charity_pages.unpublished_text(charity)))
    while (choice := choose([*choices, "reject", "skip", "quit"])) != "skip":
        if choice == "quit":
            raise EOFError
        if choice == "inspect":
            charity_pages.write(charity_pages.details(charity.draft) if charity.draft else ["Not processed yet."])
            continue
        try:
            if choice == "reject":
                decided = reviews.reject(lake, charity, _reason(), force=force)
            else:
                with_text, then_rich = choice != WITHOUT_TEXT, choice.startswith("baseline")
                decided = reviews.approve(lake, charity, with_text=with_text, then_rich=then_rich, force=force)
        except (UsageError, ConflictError) as error:
            if is_alone:
                raise
            say(str(error))
        else:
            print(": ".join(dict.fromkeys((decided.state, decided.log[-1].reason))))
        return


def _reason() -> Reason:
    prompt = f"Why: {', '.join(f'[{n}] {reason}' for n, reason in enumerate(REASONS, 1))}? "
    while True:
        answer = line(prompt).lower() or "1"
        if chosen := next((reason for n, reason in enumerate(REASONS, 1) if answer in (str(n), reason)), None):
            return chosen
