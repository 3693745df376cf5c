"""What the livestock tables share: their key columns, and SQL for the register's state at a given moment."""

from pathlib import Path

from landbruget.schema.columns import Code, Column, Flag, Integer
from landbruget.schema.feeds import UNANSWERED
from landbruget.schema.forms import OWN
from landbruget.schema.models import Sql

AS_IT_STOOD = Sql.read(Path(__file__).with_suffix(".sql"))
COVERED = Sql.read(Path(__file__).with_name("covered.sql"))
IS_UNANSWERED = Sql(
    # A request that had no answer is a gap in `silver.chr_coverage`, and takes nothing from the days that are covered.
    f"CREATE MACRO is_unanswered(reason) AS starts_with(reason, '{UNANSWERED}')"
)
UNLISTED_SPECIES = Sql(
    # One of the register's lists had no answer, so any firm may have more herds of the species, which is all its key.
    f"""CREATE TEMP TABLE unlisted_species AS
        SELECT row_key::INTEGER FROM lost.herds WHERE herd_number IS NULL AND starts_with(reason, '{UNANSWERED}')"""
)

YEAR = Column("year", "INTEGER", "The calendar year.")
SPECIES = Integer("species_code", doc="12 is cattle and 15 pigs; -1 is unknown. Never add species together.")
FIRM = Code(
    "cvr", doc="The firm that kept the animals then, or else owned them. Null if no valid number is known.", form=OWN
)
HOLDER = Code("holder", doc="`cvr`, or `none`.", form=OWN)
PART_YEAR = Flag("is_part_year", doc="What has been fetched does not cover the whole year.")
DOUBTFUL_ANIMALS = Integer(
    "doubtful_animals", doc="A count that cannot be true, and is in no other column. Usually null.", unit="head"
)
HERDS = Column("_herds", "BIGINT[]", "The `herd_number` of each herd in the register that was used.")

SAME_SITE = "that.chr = this.chr AND that.species_code = this.species_code AND that.year = this.year"
SAME_HOLDER = "CASE WHEN that.cvr_valid THEN that.cvr ELSE 'none' END = this.holder"
ITS_HERDS = "list_contains(this._herds, that.herd_number) AND that.species_code = this.species_code"
