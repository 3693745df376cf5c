import pytest
from markdown_it import MarkdownIt

from cli.summary import summarise
from landbruget.schema.results import Changes, GateResult, Outcome, StepResult
from tasks.support.artifacts import details, summary

YEARS = ("2023", "2024", "2025")


def test_a_summary_folds_partitions_and_counts_every_one():
    reports = [
        StepResult("silver.fields", Outcome.SKIPPED, "2023", "fresh", 1000),
        StepResult("silver.fields", Outcome.PUBLISHED, "2024", rows=200, rejects={"no shape": 2}),
        StepResult("silver.fields", Outcome.UNCHANGED, "2025", rows=30, rejects={"no shape": 1}),
    ]
    (_, line), failures = summarise({"fields": reports}, 100)
    assert line.split() == ["silver.fields", "1,230", "2023-2025", "3", "rejected"]
    assert not failures


def test_a_week_of_26_sources_fits_a_screen():
    def source(n):
        outcome = Outcome.PUBLISHED if n < 10 else Outcome.SKIPPED
        return [StepResult(f"silver.source_{n}", outcome, year, rows=5, notes=("a long note " * 20,)) for year in YEARS]

    lines, _ = summarise({f"source_{n}": source(n) for n in range(26)}, 100)
    assert len(lines) <= 16
    assert max(map(len, lines)) <= 100
    assert all(f"silver.source_{n}" in " ".join(lines) for n in range(26))


def test_many_gold_tables_take_one_line_and_so_does_a_chain_that_waits():
    built = [StepResult(f"gold.built_{n}", Outcome.PUBLISHED, year, rows=5) for n in range(40) for year in YEARS]
    needs = ["silver.fields 2027", *(f"gold.late_{n} 2026, silver.fields 2027" for n in range(4))]
    waiting = [StepResult(f"gold.late_{n}", Outcome.WAITING, "2026", f"needs {need}") for n, need in enumerate(needs)]
    account = {"gold": built + waiting, "wetlands": [StepResult("silver.wetlands", Outcome.PUBLISHED, rows=7)]}
    assert [" ".join(line.split()) for line in summarise(account, 100)[0][1:]] == [
        "wetlands 7",
        "gold 600 40 tables",
        "Waiting: gold.late_0 and 4 more (for silver.fields 2027)",
    ]


def test_skips_waits_and_failures_keep_their_reasons():
    remedy = f"{'Expected rows. ' * 30}Repeat with --accept-loss."
    account = {
        "dagi": [StepResult("dagi", Outcome.SKIPPED, why="no credentials")],
        "cadastre": [StepResult("cadastre", Outcome.SKIPPED, why="no credentials")],
        "bnbo": [StepResult("bnbo", Outcome.FAILED, why=remedy, notes=("3 days old",))],
        "gold": [StepResult("gold.field_soil", Outcome.WAITING, year, "needs silver.soil_types") for year in YEARS],
    }
    assert summarise(account, 100) == (
        ["Skipped: dagi, cadastre (no credentials)", "Waiting: gold.field_soil (needs silver.soil_types)"],
        [f"FAILED bnbo: {remedy}", "  3 days old"],
    )


def rendered(*reports, synthetic=False, markdown=details):
    return MarkdownIt("commonmark").enable("table").render(markdown(reports, synthetic=synthetic))


def test_the_artifact_holds_rows_rejects_gates_and_reasons():
    gates = (GateResult("row drift", True, "saw 1,200", overridden=True),)
    page = rendered(
        StepResult("silver.fields", Outcome.PUBLISHED, "2024", "", 1200, {"no shape": 7}, gates, ("an extract",)),
        StepResult("silver.bnbo", Outcome.SKIPPED, why="fresh until Monday"),
    )
    for cell in ("silver.fields 2024", "1,200", "no shape", "7", "overridden", "an extract", "fresh until Monday"):
        assert f">{cell}</td>" in page
    assert "Synthetic" not in page
    assert "Synthetic" in rendered(synthetic=True)


def test_the_summary_artifact_puts_failures_and_the_largest_changes_in_a_screenful():
    def table(name, changed):
        gates = (GateResult("not empty", True, "saw 5"),) * 6
        first = StepResult(name, Outcome.PUBLISHED, "2022", "", 5, {"no shape": 1}, changes=Changes(0, 0, changed))
        return [first, *(StepResult(name, Outcome.SKIPPED, year, "fresh", 5, gates=gates) for year in YEARS)]

    reports = [
        *(report for n in range(42) for report in table(f"gold.m{n}", 1000)),
        *(report for n in range(48) for report in table(f"silver.s{n}", n)),
        StepResult("cadastre", Outcome.SKIPPED, why="no credentials"),
        StepResult("bnbo", Outcome.FAILED, why="Rows have gone. If that is right, add --accept-loss."),
    ]
    text = summary(reports, synthetic=False).replace("\\", "")
    assert len(text.splitlines()) <= 32
    assert text.startswith("## Failed\n\n**bnbo**\n\n    Rows have gone. If that is right, set `accept_loss`.")
    assert "--: | :-- |\n| silver.s47 | 20 | 1 | 0 added, 0 removed, 47 changed |" in text
    assert "| and 80 more |" in text
    assert "| cadastre | skipped: no credentials |" in text


@pytest.mark.parametrize("markdown", [summary, details])
def test_text_from_a_source_stays_text_in_the_artifact(markdown):
    sent = "<script>x</script> ![a](http://a.invalid/a.png) [b](http://b.invalid) | c\n# d `e` *f*"
    page = rendered(StepResult("bnbo", Outcome.FAILED, why=sent, notes=(sent,), advice=(sent,)), markdown=markdown)
    assert not [tag for tag in ("<script", "<img", "<a ", "<h1", "<em") if tag in page]
    assert "<code>[b](http://b.invalid)</code> | c # d `e` *f*</td>" in page


def test_a_command_in_the_summary_is_never_broken_across_lines():
    command = "`landbruget credentials set datafordeler`"
    skipped = StepResult("cadastre", Outcome.SKIPPED, why=f"no credentials; set them with {command}")
    assert any(command in line for line in summarise({"cadastre": [skipped]}, 70)[0])
