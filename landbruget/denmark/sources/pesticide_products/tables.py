from dataclasses import replace
from pathlib import Path

from landbruget.runtime.duck import literal
from landbruget.runtime.text import decode
from landbruget.schema.columns import Code, Column, Date, Flag, Integer, Number, Text
from landbruget.schema.tables import Filled, Table

_lines = decode(Path(__file__).with_name("pfas.txt").read_bytes()).splitlines()
PFAS = [line.strip().lower() for line in _lines if line.strip() and not line.startswith("#")]

PRODUCT_ID = replace(
    Code("product_id", "registrerings_nr", doc="Registration number, such as `1-10`.", required=True),
    # A spreadsheet takes 1-10 for a date, and which number it was cannot be told afterwards.
    parse=r"CASE WHEN NOT regexp_matches({}, '^\d{4}-\d\d-\d\d') THEN {} END",
    lenient=True,
)
UNIT = r"""CASE
    WHEN regexp_full_match(lower(concentration_units), '(([^;]*/m?l|% ?v/v) *(;|$))+') THEN 'l'
    WHEN regexp_full_match(lower(concentration_units), '([^;]*/k?g *(;|$))+') THEN 'kg' END"""
LOAD = "load per kg or l"
UNASSESSED = "Null where the register has 0 in every load, as that can mean not assessed."


def flags(names: str) -> tuple[Column, ...]:
    """Return the PFAS, glyphosate and diquat flags, derived from the column of substance names."""

    def among(*wanted: str) -> str:
        return " OR ".join(f"contains(lower({names}), {literal(name)})" for name in wanted)

    return (
        Flag.derived("pfas", among(*PFAS), doc="On the list in `pfas.txt`, which is not exhaustive."),
        Flag.derived("glyphosate", among("glyphosat"), doc="Glyphosate in any form."),
        Flag.derived("diquat", among("diquat"), doc="Diquat in any form."),
    )


PRODUCTS = Table(
    "silver.pesticide_products",
    "Every pesticide and biocide ever registered. Lists are text, with `;` between the items.",
    columns=(
        PRODUCT_ID,
        Text("name", "produktnavn", doc="Not unique.", required=True),
        Code("ufi", "ufi_kode", doc="Unique formula identifier."),
        Code("eu_registration_number", "eu_registrerings_nr", doc="Its number in the EU."),
        Text("other_names", "yderligere_handelsnavne", doc="Further trade names."),
        Text("product_type", "bekæmpelsesmiddeltype", doc="`Pesticid` or `Biocid`."),
        Text("pesticide_users", "bruger_pesticid", doc="Who may use the pesticide."),
        Text("biocide_users", "bruger_biocid", doc="Who may use the biocide; a list."),
        Text("status", "produktstatus", doc="Approved, withdrawn, expired and so on, in Danish."),
        Text("pesticide_approval_type", "godkendelsestype_pesticid", doc="Ordinary, parallel import and so on."),
        Text("biocide_approval_type", "godkendelsestype_biocid", doc="The same for a biocide."),
        Text("biocide_group", "produktgruppe_biocid", doc="What the biocide is for."),
        Text("pesticide_group", "produktgruppe_pesticid", doc="What the pesticide is for, such as `Acaricider`."),
        Text("formulation", "formulering", doc="The product's form."),
        Text("formulation_type", "produktformuleringstype", doc="Its form in more detail."),
        Text("substance_type", "aktivstoftype", doc="Such as `Kemisk`."),
        Text("substances", "aktivstofnavn_e", doc="A list. `silver.pesticide_substances` has a row for each."),
        Code("cas_numbers", "cas_nr", doc="A list, as sent."),
        Code("concentrations", "koncentration_er", doc="A list, as sent."),
        Text("concentration_units", "enhed_er", doc="A list, as sent."),
        Code.derived("unit", UNIT, doc="`kg` or `l`, if every concentration is per mass or every one per volume."),
        *flags("substances"),
        Date("sale_deadline", "frist_for_salg_i_detailled", doc="The last day of retail sale."),
        Date("use_deadline", "frist_for_anvendelse_og_besiddelse", doc="The last day of use and possession."),
        Text("holder", "godkendelsesindehaver", doc="Who holds the approval."),
        Text("use", "anvendelse", doc="The approved use, as free text."),
        Code("minor_use_numbers", "mindre_anvendelse_nr", doc="Approvals for minor uses; a list."),
        Text("minor_use_holders", "mindre_anvendelse_godkendelsesindehaver", doc="Who holds them.", personal=True),
        Text("minor_use_description", "mindre_anvendelse_beskrivelse", doc="What they allow."),
        Date("approved_on", "godkendelsesdato", doc="Future dates occur."),
        Date("expires_on", "udløbsdato", doc="The product's expiry."),
        Date("approval_expires_on", "godkendelses_udløbsdato", doc="The approval's expiry."),
        Text("risk_phrases", "risikosætninger", doc="From the old labelling; a list."),
        Text("fire_hazard", "farebetegnelse_ild", doc="From the old labelling."),
        Text("health_hazard", "farebetegnelse_sundhed", doc="From the old labelling."),
        Text("environment_hazard", "farebetegnelse_miljø", doc="From the old labelling."),
        Text("ghs_pictograms", "ghs_farepiktogrammer", doc="Such as `GHS02 - Flamme`."),
        Text("signal_word", "signalord", doc="Such as `Advarsel`."),
        Text("hazard_statements", "h_sætninger", doc="A list of phrases, each ending in its code."),
        Number("load_toxicity", "belastning_miljøeffekt", doc="Load for effects on the environment.", unit=LOAD),
        Number("load_fate", "belastning_miljøadfærd", doc="Load for behaviour in the environment.", unit=LOAD),
        Number("load_health", "belastning_sundhed", doc="Load for human health.", unit=LOAD),
        Number("load_total", "samlet_belastning", doc=f"Total load. {UNASSESSED}", unit=LOAD),
        Number("load_concentration", "belastning_koncentration", doc="The concentration that the tax is based on."),
        Number("load_tax_dkk", "belastningsafgift", doc="The pesticide tax, probably per kg or l.", unit="DKK"),
        Date("load_tax_date", "belastningsafgiftdato", doc="The date of the tax."),
    ),
    key=("product_id",),
    expect=(Filled("substances", 0.8), Filled("status", 0.8), Filled("use_deadline", 0.02)),
    national_rows=10_400,
)

SUBSTANCES = Table(
    "silver.pesticide_substances",
    "The active substances of each product. A value is null where its list is not as long as the list of names.",
    columns=(
        PRODUCT_ID,
        Integer("position", "position", doc="Its place in the product's list, from 1.", required=True),
        Text("name", "aktivstofnavn", doc="In Danish spelling.", required=True),
        Code("cas_number", "cas_nr", doc="Null where none is allocated."),
        Number("concentration", "koncentration", doc="In `concentration_unit`, and null without it."),
        Text("concentration_unit", "enhed", doc="Such as `g/l`, `g/kg` or `cfu/kg`."),
        *flags("name"),
    ),
    key=("product_id", "position"),
)
