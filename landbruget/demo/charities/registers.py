"""ProPublica, the mirror of the IRS's returns, and the two rating services."""

import re
from collections.abc import Mapping
from typing import Any
from xml.sax.saxutils import escape

import orjson

from landbruget.demo import API_KEY
from landbruget.demo.charities import Charity, Replica, find, website
from landbruget.demo.service import Request, Response
from landbruget.demo.store import View

YEAR = 2024
FORM_TYPES = {"990": (0, "totnetassetend"), "990EZ": (1, "totnetassetsend"), "990PF": (2, "tfundnworth")}
NOT_FOUND = Response.json({"code": 404, "message": "Not found"}, 404)
NO_KEY = Response.json({"message": "Access denied"}, 401)


class Explorer(Replica):
    """ProPublica's API."""

    def answer(self, request: Request, view: View) -> Response:
        """Answer with an organisation and three years of totals."""
        charity = find(view, request.address) if re.search(r"/organizations/\d{9}\.json$", request.address) else None
        if not charity or not charity["is_known"]:
            return NOT_FOUND
        organization = {
            **{"id": int(charity["ein"]), "ein": int(charity["ein"]), "name": charity["name"], "careofname": None},
            **{"city": "Demoville", "state": "ZZ", "zipcode": "00000-0000", "ntee_code": charity["ntee_code"]},
            "subsection_code": charity["subsection"],
            "ruling_date": f"{charity['founded'] + 1}-03-01",
            "filing_requirement_code": int(charity["form"] != "990PF"),
            "latest_object_id": charity["object_id"],
        }
        filings = [_totals(charity, YEAR - back, 1 - back / 10) for back in range(3)]
        body = {"organization": organization, "filings_with_data": filings, "filings_without_data": []}
        return Response.json({**body, "data_source": "Synthetic", "api_version": 2})


def _totals(charity: Charity, year: int, share: float) -> dict[str, Any]:
    number, net_assets = FORM_TYPES[charity["form"]]
    amounts = {
        "totrevenue": charity["revenue"],
        "totfuncexpns": charity["expenses"],
        "totassetsend": charity["net_assets"] + charity["liabilities"],
        "totliabend": charity["liabilities"],
        net_assets: charity["net_assets"],
    }
    scaled = {name: round(amount * share) for name, amount in amounts.items()}
    return {"tax_prd": year * 100 + 12, "tax_prd_yr": year, "formtype": number, "pdf_url": None, **scaled}


class Returns(Replica):
    """The mirror of e-filed returns."""

    def answer(self, request: Request, view: View) -> Response:
        """Answer with a return as XML."""
        charity = find(view, request.address)
        if not charity or not charity["has_xml"] or not request.address.endswith(f"/{charity['object_id']}_public.xml"):
            return Response(b"<Error><Code>NoSuchKey</Code></Error>", "application/xml", 404)
        header = {
            "ReturnTs": f"{YEAR + 1}-05-15T10:00:00-05:00",
            "TaxPeriodEndDt": f"{YEAR}-12-31",
            "ReturnTypeCd": charity["form"],
            "Filer": {"EIN": charity["ein"], "BusinessName": {"BusinessNameLine1Txt": charity["name"].upper()}},
            "TaxYr": YEAR,
        }
        content = _xml({"ReturnHeader": header, "ReturnData": _forms(charity)})
        root = f'<Return xmlns="http://www.irs.gov/efile" returnVersion="{YEAR}v5.0">{content}</Return>'
        return Response(f'\ufeff<?xml version="1.0" encoding="utf-8"?>\r\n{root}'.encode(), "application/xml")


def _forms(c: Charity) -> dict[str, Any]:
    assets, overhead = c["net_assets"] + c["liabilities"], c["expenses"] - c["program_expenses"]
    both = {"NetAssetsOrFundBalancesEOYAmt": c["net_assets"], "WebsiteAddressTxt": website(c).upper()}
    if c["form"] == "990EZ":
        short = {
            "TotalRevenueAmt": c["revenue"],
            "TotalExpensesAmt": c["expenses"],
            "PrimaryExemptPurposeTxt": c["mission"],
        }
        short |= {"TotalProgramServiceExpensesAmt": c["program_expenses"], "Form990TotalAssetsGrp": {"EOYAmt": assets}}
        return {"IRS990EZ": {**both, **short}}
    if c["form"] == "990PF":
        flows = {"TotalRevAndExpnssAmt": c["revenue"], "TotalExpensesRevAndExpnssAmt": c["expenses"]}
        balance = {"TotalAssetsEOYAmt": assets, "TotalLiabilitiesEOYAmt": c["liabilities"]}
        balance["TotNetAstOrFundBalancesEOYAmt"] = c["net_assets"]
        grants = {"GrantOrContributionPdDurYrGrp": {"RecipientPersonNm": "Demo Scholar", "Amt": c["program_expenses"]}}
        foundation = {"AnalysisOfRevenueAndExpenses": flows, "Form990PFBalanceSheetsGrp": balance}
        return {"IRS990PF": {**foundation, "SupplementaryInformationGrp": grants}}
    split = {"ManagementAndGeneralAmt": overhead // 2, "FundraisingAmt": overhead - overhead // 2}
    grant = {"RecipientBusinessName": {"BusinessNameLine1Txt": "DEMO PARTNER"}, "RecipientEIN": "899999999"}
    full = {
        **{"CYTotalRevenueAmt": c["revenue"], "CYTotalExpensesAmt": c["expenses"], "FormationYr": c["founded"]},
        **{"TotalAssetsEOYAmt": assets, "TotalLiabilitiesEOYAmt": c["liabilities"], "FSAuditedInd": int(c["audited"])},
        **{"VotingMembersGoverningBodyCnt": c["board"], "MissionDesc": c["mission"], "Desc": c["program"].upper()},
        "TotalFunctionalExpensesGrp": {"ProgramServicesAmt": c["program_expenses"], **split},
    }
    return {"IRS990": {**both, **full}, "IRS990ScheduleI": {"RecipientTable": {**grant, "CashGrantAmt": overhead}}}


def _xml(value: Any) -> str:
    if isinstance(value, Mapping):
        return "".join(f"<{name}>{_xml(inner)}</{name}>" for name, inner in value.items())
    return escape(str(value))


class Navigator(Replica):
    """Charity Navigator's search."""

    def answer(self, request: Request, view: View) -> Response:
        """Answer with the charity's rating and a near miss."""
        if request.headers.get("authorization") != API_KEY:
            return NO_KEY
        if not (term := re.search(r'publicSearchFaceted\(term: "(\d+)"', orjson.loads(request.body)["query"])):
            return Response.json({"errors": [{"message": "Cannot query that field"}]})
        # A search brings near misses too.
        results = [{"ein": "899999999", "name": "Demo Partner", "encompass_score": "12", "encompass_star_rating": "1"}]
        if (charity := find(view, term[1])) and charity["rating"]:
            rated = {"encompass_score": charity["rating"], "encompass_star_rating": "4"}
            results.append(
                {"ein": charity["ein"], "name": charity["name"], "organization_url": website(charity), **rated}
            )
        return Response.json({"data": {"publicSearchFaceted": {"result_count": len(results), "results": results}}})


class Candid(Replica):
    """Candid's Premier API."""

    def answer(self, request: Request, view: View) -> Response:
        """Answer with a profile, if the charity has a seal."""
        if request.headers.get("subscription-key") != API_KEY:
            return NO_KEY
        if not (charity := find(view, request.address)) or not charity["seal"]:
            return NOT_FOUND
        summary = {
            "organization_name": charity["name"],
            "ein": f"{charity['ein'][:2]}-{charity['ein'][2:]}",
            "mission": charity["mission"],
            "website_url": website(charity),
            "gs_profile_update_level": charity["seal"],
        }
        return Response.json(
            {"code": 200, "message": "Request was processed successfully!", "data": {"summary": summary}}
        )
