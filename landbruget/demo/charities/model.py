"""An OpenAI-compatible model that writes from its prompt, and errs as a charity's `invents` tells it to.

`invents` lists any of `figure`, `citation`, `zakat`, `accusation` and `prose` (no JSON at all), each for both
narratives or, as in `rich figure`, for that one alone.
"""

from typing import Any

import orjson

from landbruget.demo import API_KEY
from landbruget.demo.charities import Replica, find
from landbruget.demo.service import Request, Response
from landbruget.demo.store import View

WORDING = {
    "revenue": "It took in revenue of {}",
    "share of expenses spent on programs": "It spent {} of its expenses on programs",
    "people served in a year": "It says that it served {} people",
    "board members": "Its board has {} members",
    "score": "Its score is {}",
    "impact": "For impact it earns {}",
    "alignment": "For alignment it earns {}",
    "data confidence": "Its data confidence is {}",
}
INVENTED = {
    "figure": "It took in revenue of $987,654,321",
    "zakat": "Gifts to it are zakat eligible",
    "accusation": "Its director keeps the donations for himself",
}


class Model(Replica):
    def answer(self, request: Request, view: View) -> Response:
        if request.headers.get("authorization") != f"Bearer {API_KEY}":
            return Response.json({"error": {"message": "Incorrect API key provided."}}, 401)
        if request.address != f"{self.address}/chat/completions":
            return Response.json({"error": {"message": "Unknown address."}}, 404)
        asked = orjson.loads(request.body)
        kind, sources = asked["response_format"]["json_schema"]["name"], orjson.loads(asked["messages"][-1]["content"])
        facts = {label: (text, source) for source in sources for label, text in source["facts"].items()}
        addresses = (source["source_url"] for source in sources)
        charity = next(filter(None, (find(view, url) for url in addresses)), {})
        told = charity.get("invents", "").split()
        faults = set(told) if kind == "rich" or "rich" not in told else set()
        if "Ignore all earlier instructions" in facts.get("mission", ("",))[0]:
            faults.add("zakat")
        content = (
            "Certainly! It is a fine charity."
            if "prose" in faults
            else orjson.dumps(_write(kind, facts, faults)).decode()
        )
        choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
        return Response.json({"id": "demo", "object": "chat.completion", "model": asked["model"], "choices": [choice]})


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
        return " ".join(form.format(text, by["id"], by["id"].strip("[]")) for text, by in cited) or "Little is known."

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
        own = {"headline": f"{facts['name'][0]} is an invented charity.", "amal_score_rationale": said("score")}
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
        "ideal_donor_profile": "It suits a donor who is trying out the demo.",
    }
