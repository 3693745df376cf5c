"""Holds a model's narrative against the facts: first the rules, then a judge's verdict on each sentence."""

from dataclasses import replace

from landbruget.charities.evaluations.records import Evaluation, Narrative, Verdict
from landbruget.charities.llm.judge import Judge
from landbruget.charities.narratives.brief import Brief
from landbruget.charities.narratives.checks import check
from landbruget.charities.narratives.sentences import Sentence, sentences

RULES_ALONE = "rules"


def is_due(narrative: Narrative, judge: Judge | None) -> bool:
    """True for a model's text, not yet decided by a person, that today's rules or this judge have not seen."""
    if not narrative.is_by_model or not narrative.content or narrative.review:
        return False
    return narrative.verified_by is None or bool(judge and narrative.verified_by != judge.identity)


def verify(narrative: Narrative, ein: str, evaluation: Evaluation, judge: Judge | None) -> Narrative:
    """Return the narrative with its issues and verdicts. Where the rules find an error, no judge is asked."""
    if not narrative.content:
        return narrative
    brief = Brief(ein, evaluation)
    issues = check(narrative.content, brief)
    checked = replace(narrative, issues=issues, judge=None, verdicts=[], verified_by=RULES_ALONE)
    if not judge:
        return checked
    if checked.has_errors:
        return replace(checked, verified_by=judge.identity)
    said = dict.fromkeys(each._replace(place="") for each in sentences(narrative.content, brief.name))
    verdicts = [Verdict(each.text, sorted(each.cited), is_supported(each, brief, judge)) for each in said]
    # A verdict that was unusable is asked for again on the next run.
    is_final = all(verdict.is_supported is not None for verdict in verdicts)
    return replace(
        checked, judge=judge.name, verdicts=verdicts, verified_by=judge.identity if is_final else RULES_ALONE
    )


def is_supported(sentence: Sentence, brief: Brief, judge: Judge) -> bool | None:
    """Ask the judge about one sentence. It sees the charity's name and the cited facts, and nothing else."""
    if not (facts := brief.cited_facts(sentence.cited)):
        return False
    return judge.supports([*dict.fromkeys([f"name: {brief.name or 'unknown'}", *facts])], sentence.text)
