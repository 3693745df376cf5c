"""The scorer against the 109 results that Good Measure Giving published under the same rubric."""

import csv
from datetime import date

from landbruget.charities.scorer import Inputs, score

IN_CONFLICT_ZONE = "56-2500794"


def inputs(row, *, in_conflict_zone):
    def number(name, kind=float):
        return kind(row[name]) if row[name] else None

    return Inputs(
        revenue=number("total_revenue"),
        program_ratio=number("program_ratio"),
        working_capital_months=number("working_capital_months"),
        has_endowment=row["endowment"] == "1",
        cost_per_beneficiary=number("cost_per_beneficiary"),
        in_conflict_zone=in_conflict_zone,
        cause=row["cause_area"],
        founded_year=number("founded_year", int),
        board_size=number("board_size", int),
        directness=row["directness_level"],
        evidence=row["evidence_level"],
        has_outcomes="no_outcomes" not in row["risk_flags"],
        theory_of_change=row["toc_level"],
        donor_fit=int(row["pts_muslim_donor_fit"]),
        underserved=int(row["pts_underserved_space"]),
        verification=row["verification_tier"],
        transparency=row["transparency_label"],
        quality=row["data_quality_label"],
    )


def differences(row, *, in_conflict_zone):
    ours = score(inputs(row, in_conflict_zone=in_conflict_zone), date(2026, 2, 8))
    figures = {f"pts_{component.name}": component.scored for component in ours.components}
    figures |= {"impact": ours.impact, "alignment": ours.alignment, "risk_deduction": ours.risk}
    figures |= {"score": ours.total, "data_confidence": ours.confidence}
    found = {name: (value, row[name]) for name, value in figures.items() if value != float(row[name])}
    if set(ours.risks) != set(filter(None, row["risk_flags"].split(";"))):
        found["risk_flags"] = (ours.risks, row["risk_flags"])
    return found


def test_every_component_of_every_published_score_is_reproduced(real_data):
    with (real_data / "charities/expected_scores_rubric_4.0.0.csv").open() as file:
        rows = {row["ein"]: row for row in csv.DictReader(file)}
    assert len(rows) == 109
    found = {ein: differences(row, in_conflict_zone=ein == IN_CONFLICT_ZONE) for ein, row in rows.items()}
    assert {ein: each for ein, each in found.items() if each} == {}
    assert "pts_cost_per_beneficiary" in differences(rows[IN_CONFLICT_ZONE], in_conflict_zone=False)
