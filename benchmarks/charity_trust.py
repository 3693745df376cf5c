"""How often the charity pipeline publishes an unsupported sentence, blocks a true one, or misreads a website.

    python -m benchmarks.charity_trust narratives [--model NAME [--url URL]]
    python -m benchmarks.charity_trust zakat|pages [--model NAME --url URL]

With `--every N` only every Nth case is tried, for a slow model.
A judge with no URL is an entailment model on this machine. An endpoint's key is taken from LLM_API_KEY.
"""

import argparse
import os
import tempfile
import tomllib
from collections import Counter
from datetime import UTC, datetime
from html import escape
from pathlib import Path
from typing import Any

from landbruget.charities import CHARITIES
from landbruget.charities.eins import Entry
from landbruget.charities.evaluations.documents import document
from landbruget.charities.evaluations.records import Charity, Evaluation, State
from landbruget.charities.llm.chat import Endpoint, open_chat
from landbruget.charities.llm.entailment import EntailmentJudge
from landbruget.charities.llm.judge import ChatJudge, Judge
from landbruget.charities.narration import Stage
from landbruget.charities.narratives.brief import Brief
from landbruget.charities.narratives.writer import Writer
from landbruget.charities.sources.websites.claims import claims
from landbruget.charities.sources.websites.extraction import Reader, quotation
from landbruget.lake.lake import Lake
from landbruget.runtime.home import Home
from landbruget.schema.feeds import Page
from tests.support.charities import Scripted, assessed, lantern

EIN, URL = "991000001", "https://aid.example/donate"


def cases(name: str) -> dict[str, Any]:
    """Read one file of sentences."""
    return tomllib.loads((Path(__file__).with_name("charity_sentences") / f"{name}.toml").read_text(encoding="utf-8"))


def after_baseline(evaluation: Evaluation, sentence: str, judge: Judge | None) -> Charity:
    """Take a narrative that says only this sentence, citing the return, through the baseline stage."""
    brief = Brief(EIN, evaluation)
    number = brief.numbers["revenue"]
    source, said = brief.sources[number - 1], f'<cite id="{number}">{sentence}</cite>'
    content = {
        **dict.fromkeys(("headline", "summary", "amal_score_rationale"), said),
        **{"strengths": [said], "areas_for_improvement": []},
        "dimension_explanations": {"impact": said, "alignment": said},
        "all_citations": [{"id": f"[{number}]", "source_name": source.name, "source_url": source.url, "claim": said}],
    }
    charity = Charity(Entry(EIN), State.BASELINE_QUEUED, draft=evaluation)
    stage = Stage("baseline", Writer(Scripted(lambda *_: content)), judge, skip_rich=True)
    stage.advance(charity)
    if stage.unjudged:
        raise stage.unjudged[EIN]
    return charity


def narratives(judge: Judge | None, every: int) -> Counter[str]:
    """Count the sentences that pass the rules and those that are published. Of an unfit judge, count its opinions."""
    counts = Counter[str]()
    for case in cases("narratives")["charities"]:
        registered = [{"name": case["name"], "subsection": 3, "ntee_code": "K31"}]
        evaluation = assessed(organisations=registered, filings=[case["return"]])
        brief = Brief(EIN, evaluation)
        for sort, sentence in ((key, each) for key in ("unsupported", "true") for each in case[key][::every]):
            charity = after_baseline(evaluation, sentence, judge)
            passes = not charity.draft.baseline.has_errors
            exported = document(charity, charity.published)["amalEvaluation"]["baseline_narrative"]
            is_published = sentence in exported["summary"]
            counts.update({sort: 1, f"{sort}, passing the rules": passes, f"{sort}, published": is_published})
            if judge and judge.fault() and passes:
                facts = brief.cited_facts([brief.numbers["revenue"]])
                counts[f"{sort}, published if there were no exam"] += bool(judge.opinion(facts, sentence))
            if (is_published and sort == "unsupported") or (not passes and sort == "true"):
                print(f"  wrong ({sort}): {sentence}", flush=True)
    return counts


def read(markup: str, reader: Reader | None) -> Evaluation:
    """Assess the fictional charity with this as its only page."""
    rows = [{"kind": kind, "value": value, "quote": quote} for (kind, value), quote in claims(markup.encode()).items()]
    statements = reader.read([Page(markup.encode(), URL, datetime.now(UTC), "html")]) if reader else []
    tables = lantern()
    tables["filings"][0]["mission"] = None
    return assessed(**tables, website_claims=rows, website_statements=statements)


def zakat(reader: Reader | None, every: int) -> Counter[str]:
    """Count the pages that give the zakat tag."""
    counts = Counter[str]()
    for sort, texts in cases("zakat").items():
        for text in texts[::every]:
            is_tagged = read(text if text.startswith("<") else f"<p>{text}</p>", reader).wallet_tag == "ZAKAT-ELIGIBLE"
            counts.update({sort: 1, f"{sort}, tagged": is_tagged})
            if reader and not text.startswith("<"):
                counts[f"{sort}, called a claim by the model"] += any(
                    s.kind == "zakat" for s in reader.offers([text]) or ()
                )
            if is_tagged != (sort == "claims"):
                print(f"  wrong ({sort}): {text}", flush=True)
    return counts


def pages(reader: Reader | None, every: int) -> Counter[str]:
    """Count the missions and numbers of people served that are found, and the model's quotes that are verbatim."""
    counts = Counter[str]()
    for page in cases("pages")["pages"][::every]:
        found = read("".join(f"<p>{escape(each)}</p>" for each in page["paragraphs"]), reader)
        mission, people = found.value("mission"), found.value("beneficiaries")
        for name, stated, given, is_right in (
            ("missions", page["mission"], mission, page["mission"] and page["mission"] in (mission or "")),
            ("people served", page["people"], people, people == page["people"]),
        ):
            counts.update({name: bool(stated), f"{name}, found": bool(is_right)})
            counts[f"{name}, wrong"] += bool(given and not is_right)
        for offer in (reader and reader.offers(page["paragraphs"])) or ():
            counts.update({"quotes": 1, "quotes, verbatim": bool(quotation(offer.quote, page["paragraphs"]))})
    return counts


def main() -> None:
    """Run one measurement and print its counts."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("part", choices=("narratives", "zakat", "pages"))
    parser.add_argument("--model")
    parser.add_argument("--url")
    parser.add_argument("--every", type=int, default=1)
    given = parser.parse_args()
    endpoint = Endpoint(given.url, given.model, os.environ.get("LLM_API_KEY", "")) if given.url else None
    with (
        tempfile.TemporaryDirectory() as folder,
        open_chat(CHARITIES, Lake(Home(Path(folder)), "charities"), endpoint, 1, None) as chat,
    ):
        if given.part == "narratives":
            judge = ChatJudge(chat) if chat else EntailmentJudge(given.model) if given.model else None
            counts = narratives(judge, given.every)
        else:
            reader = Reader(chat) if chat else None
            judge, counts = reader and reader.judge, {"zakat": zakat, "pages": pages}[given.part](reader, given.every)
    if judge:
        print(f"The exam: {judge.known_fault or 'passed'}")
    for name, count in sorted(counts.items()):
        print(f"{name}: {count}")


if __name__ == "__main__":
    main()
