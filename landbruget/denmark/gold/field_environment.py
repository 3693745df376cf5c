from dataclasses import replace
from pathlib import Path

from landbruget.denmark import forms
from landbruget.denmark.gold import zones
from landbruget.denmark.gold.field_organic import ORGANIC_AREA, STATUS
from landbruget.denmark.gold.zones import area, share
from landbruget.geometry.overlay import Areas, Overlay, Zones
from landbruget.schema.columns import POLYGON, YEAR, Code, Column, Flag, Integer, Text
from landbruget.schema.forms import OWN, joined
from landbruget.schema.identifiers import CVR_VALID, PUBLIC_CVR
from landbruget.schema.models import Model
from landbruget.schema.tables import Table

ACTION_AREAS = Zones("silver.groundwater_action_areas", "row_id")
CATCHMENTS = Zones("silver.groundwater_catchments", "row_id")
AREAS = (
    *zones.ZONE_AREAS,
    area("groundwater_action_m2", "In any groundwater action area. Null if that is unknown."),
    area("nitrate_sensitive_m2", "In an action area for nitrate (NFI)."),
    area("pesticide_sensitive_m2", "In an action area for pesticides (SFI). Land can be of both kinds."),
    area("groundwater_catchment_m2", "In the catchment of any waterworks. Null if that is unknown."),
    ORGANIC_AREA,
)
GATES = (
    *zones.ZONE_GATES,
    *(zones.within(part, "area_m2") for part in ("groundwater_action_m2", "groundwater_catchment_m2", "organic_m2")),
    *(zones.within(part, "groundwater_action_m2") for part in ("nitrate_sensitive_m2", "pesticide_sensitive_m2")),
)

MODEL = Model(
    Table(
        "gold.field_environment",
        "Each field's area in well protection zones, on carbon-rich soil, in water projects and in groundwater "
        "zones, and whether it is organic. The zones are those of the latest fetch, whatever the field's year.",
        columns=(
            YEAR,
            *zones.FIELD,
            PUBLIC_CVR,
            CVR_VALID,
            Integer("crop_code", doc="The agency's crop code."),
            Text("crop_name", doc="The crop in Danish.", form=forms.CROP_NAME),
            Code("municipality_code", doc="The municipality that holds most of the field.", form=OWN),
            Text("municipality_name", doc="Its name.", form=forms.MUNICIPALITY),
            area("area_m2", "Area of the outline."),
            Flag(
                "outline_is_doubtful",
                doc="It is over 100 ha and 20 times the declared area or more. The field is in no firm's figures.",
            ),
            *AREAS,
            *STATUS,
            Text(
                "bnbo_statuses",
                doc="The Danish status texts of the BNBOs that overlap, joined by `; `.",
                form=joined(forms.BNBO_STATUS),
            ),
            share("bnbo_share_of_field", "`bnbo_m2` divided by `area_m2`."),
            share("wetland_share_of_field", "`wetland_m2` divided by `area_m2`."),
            share("project_share_of_bnbo", "`bnbo_in_project_m2` divided by `bnbo_m2`; null without BNBO."),
            share("project_share_of_wetland", "The same for carbon-rich soil."),
            *zones.ZONE_LINEAGE,
            Column("_action_areas", "VARCHAR[]", "The `row_id` of each groundwater action area that overlaps."),
            Column("_catchments", "VARCHAR[]", "The `row_id` of each catchment that overlaps."),
            POLYGON,
        ),
        key=("year", "field_id"),
        partition="year",
        expect=(
            zones.EVERY_FIELD,
            *GATES,
        ),
        public=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=("silver.fields",),
    optional=(*zones.ZONE_TABLES, "silver.dagi", ACTION_AREAS.table, CATCHMENTS.table, "gold.field_organic"),
    steps=(
        Overlay(
            zones.FIELDS,
            (
                *zones.zone_areas(),
                Areas("municipality_areas", zones.MUNICIPALITIES),
                Areas("action_areas", ACTION_AREAS),
                Areas("sensitive_areas", replace(ACTION_AREAS, by="upper(category)")),
                Areas("catchment_areas", CATCHMENTS),
            ),
        ),
        zones.WITH_ZONES,
    ),
    uses={
        "silver.fields": zones.SAME_FIELD,
        **zones.ZONE_USES,
        "silver.dagi": zones.SAME_MUNICIPALITY,
        ACTION_AREAS.table: "list_contains(this._action_areas, that.row_id)",
        CATCHMENTS.table: "list_contains(this._catchments, that.row_id)",
        "gold.field_organic": zones.SAME_FIELD,
    },
    incremental=zones.by_field(*zones.ZONE_TABLES, ACTION_AREAS.table, CATCHMENTS.table, keyed=("gold.field_organic",)),
    order_by="ST_YMin(geometry)",
)
