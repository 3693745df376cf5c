"""The figures of a profile that are about money: subsidies and accounts."""

from landbruget.denmark.gold.companies import support
from landbruget.denmark.gold.companies.company_declarations import MODEL as DECLARED
from landbruget.denmark.gold.companies.company_finances import MODEL as FINANCES
from landbruget.denmark.gold.companies.company_records import MODEL as RECORDS
from landbruget.denmark.gold.companies.figures import Figure, Topic, select_figures
from landbruget.denmark.gold.companies.subsidies import OTHER_SCHEMES

MONEY_TOPICS = (
    Topic(
        "Subsidies",
        support.SOURCES,
        (Figure(support.TOTAL, "Support paid in all", "support_dkk_at_least"),),
        "format('{}; EU payments from {}-10-16 to {}-10-15', year, year - 1, year)",
    ),
    Topic(
        "Subsidies",
        ("silver.area_subsidies",),
        select_figures(
            FINANCES,
            basic_payment_ha="Eligible for basic payment",
            **{name: f"Eligible for {scheme}" for name, scheme in OTHER_SCHEMES.items()},
        ),
    ),
    *(
        Topic(
            "Subsidies", (f"silver.{kind}_commitments",), select_figures(DECLARED, **{f"{kind}_commitment_ha": label})
        )
        for kind, label in (
            ("organic", "Committed to organic farming"),
            ("grassland", "Committed to grazing or mowing"),
            ("environmental", "Committed to other measures"),
        )
    ),
    Topic(
        "Subsidies",
        ("silver.slaughter_premiums",),
        select_figures(
            FINANCES, slaughter_premium_dkk="Slaughter premiums paid", slaughter_premium_animals="Animals paid for"
        ),
    ),
    Topic(
        "Subsidies",
        ("silver.de_minimis",),
        select_figures(
            FINANCES,
            de_minimis_paid_dkk="De minimis aid paid, net of claims",
            de_minimis_net_dkk="Balance of its de minimis entries",
        ),
        "format('aid for {}', year)",
    ),
    Topic(
        "Subsidies",
        ("silver.de_minimis",),
        select_figures(RECORDS, de_minimis_undated_dkk="Balance of other de minimis entries"),
        "'entries without a year'",
        table=RECORDS.table.name,
    ),
    Topic(
        "Subsidies",
        ("silver.project_grants",),
        select_figures(
            FINANCES,
            project_grants_granted_dkk="Project grants granted",
            project_grants_lapsed_dkk="Project grants lapsed",
            project_grants_dkk="Project grants paid",
        ),
    ),
    Topic(
        "Subsidies",
        ("silver.project_grants",),
        select_figures(
            RECORDS,
            project_grants_granted_so_far_dkk="Other project grants granted",
            project_grants_lapsed_so_far_dkk="Other project grants lapsed",
            project_grants_so_far_dkk="Other project grants paid",
        ),
        "'over the life of its projects'",
        table=RECORDS.table.name,
    ),
    Topic(
        "Accounts",
        ("silver.annual_reports",),
        select_figures(
            FINANCES, revenue="Revenue", gross_profit="Gross profit", profit="Profit", equity="Equity", assets="Assets"
        ),
        "concat(accounts_from || ' ', 'to ', accounts_to)",
    ),
)
