"""An e-filed Form 990, 990-EZ or 990-PF. An absent element is unknown, never zero."""

import json
import re
from collections.abc import Iterator

from landbruget.charities.tables import Row
from landbruget.readers import elements
from landbruget.runtime.errors import ReadError

NAMESPACE = "http://www.irs.gov/efile"
FIRST_SCHEMA_YEAR = 2013
PF_FLOWS, PF_BALANCE = "AnalysisOfRevenueAndExpenses", "Form990PFBalanceSheetsGrp"
PATHS = {
    "990": {
        "revenue_usd": "CYTotalRevenueAmt",
        "expenses_usd": "CYTotalExpensesAmt",
        "program_expenses_usd": "TotalFunctionalExpensesGrp/ProgramServicesAmt",
        "admin_expenses_usd": "TotalFunctionalExpensesGrp/ManagementAndGeneralAmt",
        "fundraising_expenses_usd": "TotalFunctionalExpensesGrp/FundraisingAmt",
        "assets_usd": "TotalAssetsEOYAmt",
        "liabilities_usd": "TotalLiabilitiesEOYAmt",
        "net_assets_usd": "NetAssetsOrFundBalancesEOYAmt",
        "contributions_usd": "CYContributionsGrantsAmt",
        "board_size": "VotingMembersGoverningBodyCnt",
        "independent_board_size": "VotingMembersIndependentCnt",
        "employees": "TotalEmployeeCnt",
        "volunteers": "TotalVolunteersCnt",
        "founded_year": "FormationYr",
        "is_audited": "FSAuditedInd",
        "has_conflict_policy": "ConflictOfInterestPolicyInd",
        "had_diversion": "MaterialDiversionOrMisuseInd",
        "website": "WebsiteAddressTxt",
    },
    "990EZ": {
        "revenue_usd": "TotalRevenueAmt",
        "expenses_usd": "TotalExpensesAmt",
        "program_expenses_usd": "TotalProgramServiceExpensesAmt",
        "assets_usd": "Form990TotalAssetsGrp/EOYAmt",
        "liabilities_usd": "SumOfTotalLiabilitiesGrp/EOYAmt",
        "net_assets_usd": "NetAssetsOrFundBalancesEOYAmt",
        "contributions_usd": "ContributionsGiftsGrantsEtcAmt",
        "website": "WebsiteAddressTxt",
    },
    "990PF": {
        "revenue_usd": f"{PF_FLOWS}/TotalRevAndExpnssAmt",
        "expenses_usd": f"{PF_FLOWS}/TotalExpensesRevAndExpnssAmt",
        "assets_usd": f"{PF_BALANCE}/TotalAssetsEOYAmt",
        "liabilities_usd": f"{PF_BALANCE}/TotalLiabilitiesEOYAmt",
        "net_assets_usd": f"{PF_BALANCE}/TotNetAstOrFundBalancesEOYAmt",
        "website": "StatementsRegardingActyGrp/WebsiteAddressTxt",
    },
}
MISSIONS = ("MissionDesc", "ActivityOrMissionDesc", "PrimaryExemptPurposeTxt")
PROGRAMS = (
    *("Desc", "ProgSrvcAccomActy2Grp/Desc", "ProgSrvcAccomActy3Grp/Desc"),
    "ProgramSrvcAccomplishmentGrp/DescriptionProgramSrvcAccomTxt",
)
GRANTS = {
    "domestic": ("IRS990ScheduleI/RecipientTable", "CashGrantAmt", "PurposeOfGrantTxt"),
    "foreign": ("IRS990ScheduleF/GrantsToOrgOutsideUSGrp", "CashGrantAmt", "PurposeOfGrantTxt"),
    "foreign individuals": ("IRS990ScheduleF/ForeignIndividualsGrantsGrp", "CashGrantAmt", "TypeOfAssistanceTxt"),
    "foundation": (
        "IRS990PF/SupplementaryInformationGrp/GrantOrContributionPdDurYrGrp",
        "Amt",
        "GrantOrContributionPurposeTxt",
    ),
}
INDIVIDUAL = "I"
NO_TEXT = re.compile(r"n/?a|none|(see|continued (on|in)) schedule o\W*", re.IGNORECASE)


class Return:
    """One parsed e-filed return."""

    def __init__(self, body: bytes) -> None:
        self._root = root = elements.parse(body)
        if root.tag != f"{{{NAMESPACE}}}Return":
            raise ReadError("Expected an IRS e-file return, but this is other XML. Check that it is the right file.")
        self.version = root.get("returnVersion", "")
        if not self.version[:4].isdecimal() or int(self.version[:4]) < FIRST_SCHEMA_YEAR:
            raise ReadError(
                f"Expected a schema of {FIRST_SCHEMA_YEAR} or later, but saw {self.version[:20]!r}, whose elements "
                "have other names. Leave the file out."
            )
        header = {"ein": "Filer/EIN", "period_end": "TaxPeriodEndDt", "form": "ReturnTypeCd", "filed_at": "ReturnTs"}
        self.key = {name: _text(root, f"ReturnHeader/{path}") for name, path in header.items()}
        if absent := [header[name] for name, value in self.key.items() if value is None]:
            raise ReadError(f"Expected {' and '.join(absent)} in the return's header. Download it again.")

    def filing(self) -> Row:
        """Return its row of `silver.filings`. Of another form, such as a 990-T, that is only what its header says."""
        root, form = self._root, f"ReturnData/IRS{self.key['form']}"
        if self.key["form"] not in PATHS:
            return dict(self.key)
        if not _all(root, form):
            raise ReadError(f"Expected {form} in the return, but it is not there. Download it again.")
        return {
            **self.key,
            **{name: _text(root, f"{form}/{path}") for name, path in PATHS[str(self.key["form"])].items()},
            "schema_version": self.version,
            "is_amended": bool(_text(root, f"{form}/AmendedReturnInd")),
            "name": _name(root, "ReturnHeader/Filer/BusinessName"),
            "city": _text(root, "ReturnHeader/Filer/USAddress/CityNm"),
            "state": _text(root, "ReturnHeader/Filer/USAddress/StateAbbreviationCd"),
            "mission": next(iter(_texts(root, *(f"{form}/{path}" for path in MISSIONS))), None),
            "programs": json.dumps(_texts(root, *(f"{form}/{path}" for path in PROGRAMS))),
            "regions": json.dumps(_texts(root, "ReturnData/IRS990ScheduleF/AccountActivitiesOutsideUSGrp/RegionTxt")),
        }

    def grants(self) -> Iterator[Row]:
        """Give its rows of `silver.grants`. A person who received one is not named."""
        for kind, (path, amount, purpose) in GRANTS.items():
            for line, grant in enumerate(_all(self._root, f"ReturnData/{path}"), 1):
                is_person = _text(grant, "RecipientFoundationStatusTxt") == INDIVIDUAL
                yield {
                    **self.key,
                    "kind": kind,
                    "line": line,
                    "recipient": None if is_person else _name(grant, "RecipientBusinessName"),
                    "recipient_ein": _text(grant, "RecipientEIN"),
                    "region": _text(grant, "RegionTxt"),
                    "purpose": _text(grant, purpose),
                    "cash_usd": _text(grant, amount),
                }


def _all(element: elements.Element, path: str) -> list[elements.Element]:
    return element.findall("/".join(f"{{{NAMESPACE}}}{name}" for name in path.split("/")))


def _texts(element: elements.Element, *paths: str) -> list[str]:
    texts = (" ".join((each.text or "").split()) for path in paths for each in _all(element, path))
    return list(dict.fromkeys(text for text in texts if text and not NO_TEXT.fullmatch(text)))


def _text(element: elements.Element, path: str) -> str | None:
    return next(iter(_texts(element, path)), None)


def _name(element: elements.Element, path: str) -> str | None:
    return " ".join(_texts(element, f"{path}/BusinessNameLine1Txt", f"{path}/BusinessNameLine2Txt")) or None
