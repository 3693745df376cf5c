"""A fake OpenAI-compatible model that writes, judges and extracts by fixed patterns.

It makes the errors listed in a charity's `invents`: any of `figure`, `citation`, `zakat`, `accusation` and `prose` (no
JSON at all). Each applies to both narratives or, as in `rich figure`, to that one alone.
"""

import re
from typing import Any

import orjson

from landbruget.charities.llm.judge import EXAM
from landbruget.charities.sources.websites.extraction import KINDS
from landbruget.demo import API_KEY
from landbruget.demo.charities import Replica, find
from landbruget.demo.service import Request, Response
from landbruget.demo.store import View

REASONING, REASONING_TOKENS = "demo-reasoning-model", 2000
"""A model that takes the parameters of GPT-5, and the tokens that it spends before it answers."""
WORDING = {
    "revenue": "It took in revenue of {}",
    "share of expenses spent on programs": "It spent {} of its expenses on programs",
    "people served in a year": "It says that it served {} people",
    "board members": "Its board has {} members",
    "score": "Its score is {}",
    "impact": "For impact it earns {}",
    "alignment": "For alignment it earns {}",
    "data confidence": "Its data confidence is {}",
    "name": "It is called {}",
}
FINDS = {
    "mission": r"^To \w+ .{30}",
    "program": r"^(Winter support)$",
    "people_served": r"we served ([\d,]+) people",
    "place_served": r"We work in ([A-Z]\w+)",
    "theory_of_change": r"^If families",
    "zakat": r"^Hand us your zakat|^Give zakat today",
}
INVENTED = {
    "figure": "It took in revenue of $987,654,321",
    "zakat": "Gifts to it are zakat eligible",
    "accusation": "Its director keeps the donations for himself",
}


class Model(Replica):
    """Answers chat completions."""

    def answer(self, request: Request, view: View) -> Response:
        """Answer with a narrative, a verdict or statements, as the schema's name asks."""
        if request.headers.get("authorization") != f"Bearer {API_KEY}":
            return Response.json({"error": {"message": "Incorrect API key provided."}}, 401)
        if request.address != f"{self.address}/chat/completions":
            return Response.json({"error": {"message": "Unknown address."}}, 404)
        asked = orjson.loads(request.body)
        is_reasoning = asked["model"] == REASONING
        if is_reasoning and (refusal := _unsupported(asked)):
            return Response.json({"error": {"type": "invalid_request_error", **refusal}}, 400)
        if is_reasoning and asked["max_completion_tokens"] <= REASONING_TOKENS:
            return _completion(asked, "", "length")
        kind, data = asked["response_format"]["json_schema"]["name"], orjson.loads(asked["messages"][-1]["content"])
        if kind == "verdict":
            answer: Any = _verdict(list(data["facts"].values()), data["sentence"])
        else:
            answer = _statements(data["paragraphs"]) if kind == "statements" else _narrative(kind, data, view)
        content = orjson.dumps(answer).decode() if answer else "Certainly! It is a fine charity."
        return _completion(asked, content, "stop")


def _completion(asked: dict[str, Any], content: str, reason: str) -> Response:
    choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": reason}
    return Response.json({"id": "demo", "object": "chat.completion", "model": asked["model"], "choices": [choice]})


def _unsupported(asked: dict[str, Any]) -> dict[str, str] | None:
    """Return the error for the first parameter that a reasoning model refuses."""
    if "max_tokens" in asked:
        return {"code": "unsupported_parameter", "param": "max_tokens", "message": "Use max_completion_tokens."}
    if asked.get("temperature", 1) != 1:
        return {"code": "unsupported_value", "param": "temperature", "message": "Only the default is supported."}
    return None


def _verdict(facts: list[str], sentence: str) -> dict[str, Any]:
    """Judge a sentence: supported if the exam says so, or if this model would itself write or extract it."""
    told = dict(fact.split(": ", 1) for fact in facts)
    known = [each for case in EXAM if case["facts"] == facts for each in case["supported"]]
    known += [words.format(told[label]) for label, words in WORDING.items() if label in told]
    known += [label for label in WORDING if label in told]
    for found in _statements([told.get("Its website says", "")])["statements"]:
        known.append(KINDS[found["kind"]][1].format(found["value"]))
    is_supported = sentence.rstrip(".") in [each.rstrip(".") for each in known]
    return {"facts": [1] * is_supported, "verdict": "supported" if is_supported else "unsupported"}


def _statements(paragraphs: list[str]) -> dict[str, Any]:
    found = ((kind, re.search(pattern, each)) for each in paragraphs for kind, pattern in FINDS.items())
    return {"statements": [{"quote": m.string, "kind": kind, "value": "".join(m.groups())} for kind, m in found if m]}


def _narrative(kind: str, sources: list[dict[str, Any]], view: View) -> dict[str, Any] | None:
    facts = {label: (text, source) for source in sources for label, text in source["facts"].items()}
    charity = next(filter(None, (find(view, source["source_url"]) for source in sources)), {})
    told = charity.get("invents", "").split()
    faults = set(told) if kind == "rich" or "rich" not in told else set()
    if "Ignore all earlier instructions" in facts.get("mission", ("",))[0]:
        faults.add("zakat")
    return None if "prose" in faults else _write(kind, facts, faults)


def _write(kind: str, facts: dict[str, tuple[str, Any]], faults: set[str]) -> dict[str, Any]:
    claims = {
        label: (words.format(facts[label][0]), facts[label][1]) for label, words in WORDING.items() if label in facts
    }
    claims |= {fault: (INVENTED[fault], facts["score"][1]) for fault in sorted(faults & INVENTED.keys())}
    if "citation" in faults:
        claims["citation"] = (
            "It is well run",
            {"id": "[99]", "source_name": "Demo Times", "source_url": "https://n.example"},
        )

    def said(*labels: str) -> str:
        form = "{0} {1}." if kind == "baseline" else '<cite id="{2}">{0}</cite>.'
        cited = (claims[label] for label in labels if label in claims)
        return " ".join(form.format(text, by["id"], by["id"].strip("[]")) for text, by in cited) or said("score")

    citations = {
        source["id"]: {"id": source["id"], "source_name": source["source_name"], "source_url": source["source_url"]}
        | {"claim": text}
        | ({"quote": facts.get(label, (text,))[0]} if kind == "rich" else {})
        for label, (text, source) in reversed(claims.items())
    }
    shared = {
        "summary": said("revenue", "share of expenses spent on programs", "figure", "zakat", "accusation", "citation"),
        "dimension_explanations": {name: said(name) for name in ("impact", "alignment")},
        "all_citations": list(citations.values()),
    }
    best = list(claims)[:3]
    if kind == "baseline":
        own = {"headline": said("name"), "amal_score_rationale": said("score")}
        return {**shared, **own, "strengths": [said(label) for label in best], "areas_for_improvement": []}
    return {
        **shared,
        "strengths": [
            {"point": label, "detail": said(label), "citation_ids": [claims[label][1]["id"]]} for label in best
        ],
        "areas_for_improvement": [],
        "financial_deep_dive": said("revenue", "share of expenses spent on programs"),
        "impact_evidence": said("people served in a year"),
        "case_against": said("data confidence"),
        "ideal_donor_profile": said("alignment"),
    }
