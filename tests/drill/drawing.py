"""From a seed and a number to a trial that counts. The draws repeat; the timing of threads does not."""

import shutil
from dataclasses import dataclass
from random import Random

from tests.drill.faults import FAULTS
from tests.drill.trial import MissedError, Trial

DRAWS = 4


@dataclass(frozen=True)
class Plan:
    seed: int
    number: int
    kind: str
    first: bool
    lasting: bool

    def __str__(self):
        lake = "first run" if self.first else "a week later"
        return f"{self.number:>3} {self.kind} ({lake}, {'lasting' if self.lasting else 'passing'})"


def draw(seed, number):
    """A round has each kind once. One of them is a first run, which costs the most. A kind lasts every other round."""
    round_, place = divmod(number - 1, len(FAULTS))
    kind = Random(f"{seed} round {round_}").sample(list(FAULTS), len(FAULTS))[place]
    rank = Random(seed).sample(list(FAULTS), len(FAULTS)).index(kind)
    return Plan(seed, number, kind, rank == round_ % len(FAULTS), (rank // 2 + round_) % 2 == 0)


def run(stage, plan):
    """Says what happened. A fault that misses is aimed anew. A failed trial leaves its folder, with the output."""
    folder = stage.folder / f"trial-{plan.seed}-{plan.number}"
    for attempt in range(DRAWS):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        random = Random(f"{plan.seed} {plan.number} {attempt}")
        trial = Trial(stage, folder, random, first=plan.first, lasting=plan.lasting)
        try:
            with trial:
                FAULTS[plan.kind](trial)
        except MissedError as error:
            missed = error
            continue
        except Exception as error:
            (folder / "output.txt").write_text("\n-----\n".join(command.output for command in trial.commands))
            error.add_note(f"{'; '.join(trial.story)}. See {folder / 'output.txt'}")
            raise
        shutil.rmtree(folder)
        return "; ".join(
            [*trial.story, f"read {trial.judge.sights} times", *[f"missed {attempt} first"] * bool(attempt)]
        )
    raise missed
