from pathlib import Path

from landbruget.denmark.gold.livestock import register
from landbruget.denmark.gold.sums import sum_gate
from landbruget.schema.columns import Code, Column, Date, Integer
from landbruget.schema.forms import OWN
from landbruget.schema.models import Model, Sql
from landbruget.schema.tables import Agrees, Table

DESTINATION = Code(
    "destination",
    doc="`herd`, `slaughterhouse`, `market or collection centre`, `carcass plant`, `abroad`, or `unknown` if the "
    "receiver has not been seen in the register.",
    form=OWN,
)
LIVE = Integer("animals", doc="Live animals. Null if the count is missing or doubtful.", unit="head")
DEAD = Integer("dead_animals", doc="Those counted as dead, or sent to a carcass plant.", unit="head")
SAME_SITE = "that.chr = this.sender_chr AND that.species_code = this.species_code"
SIGHTED = "IN (this._seen_before, this._seen_after)"

MODEL = Model(
    Table(
        "gold.animal_movements",
        "Each transport of pigs, and the cattle that went from one herd to another on a day. "
        "A move that both ends report counts once.",
        columns=(
            Code("move_id", doc="`pigs/<origin>/<id>`, or `cattle/<sender>/<receiver>/<day>`."),
            register.SPECIES,
            Date("moved_on", doc="The day of the move."),
            Code("sender_chr", doc="The sender's site. Null if it is foreign or unknown."),
            Code("receiver_chr", doc="The receiver's site, likewise."),
            Code("cvr", doc="The firm that held the sending herd then. Null if that is not known."),
            Code(
                "holder_basis",
                doc="`register` if it had been fetched by then. Otherwise `before and after`: one firm was seen at "
                "the site both before and after, in the register, the yearly snapshots or VetStat.",
            ),
            DESTINATION,
            LIVE,
            DEAD,
            register.DOUBTFUL_ANIMALS,
            register.PART_YEAR,
            register.HERDS,
            Column("_stays", "VARCHAR[]", "`herd_number/row_id` of each stay that reports the move."),
            Date("_seen_before", doc="The month of the last sighting of the site's holder until the move."),
            Date("_seen_after", doc="The month of the first one from then on."),
        ),
        key=("move_id",),
        expect=(
            Agrees(
                "SELECT count(*) FROM this WHERE species_code = 15",
                "SELECT count(*) FROM silver.svineflytning",
                "each transport of pigs counts once",
            ),
            sum_gate(
                "if(species_code = 15, coalesce(animals, 0) + dead_animals, 0)",
                "greatest(animals, coalesce(dead_sows, 0) + coalesce(dead_finishers, 0))",
                "pig_transports WHERE doubtful_animals IS NULL",
                says="live and dead pigs add up to those reported",
            ),
            sum_gate(
                "if(species_code = 12, animals + dead_animals, 0)",
                "1",
                "cattle_moved",
                says="each move of a head of cattle counts once",
            ),
        ),
        may_be_empty=True,
    ),
    Path(__file__).with_suffix(".sql"),
    requires=(),
    optional=(
        "silver.svineflytning",
        "silver.svineflytning_windows",
        "silver.cattle_stays",
        "silver.chr_coverage",
        "silver.herds",
        "silver.herd_holders",
        "silver.livestock_snapshots",
        "silver.antibiotic_use",
    ),
    steps=(
        register.AS_IT_STOOD,
        register.COVERED,
        Sql.read(Path(__file__).with_name("moves.sql")),
    ),
    uses={
        "silver.svineflytning": "'pigs/' || that.origin || '/' || that.movement_id = this.move_id",
        "silver.cattle_stays": "list_contains(this._stays, that.herd_number || '/' || that.row_id)",
        "silver.herds": register.ITS_HERDS,
        "silver.herd_holders": "that.herd_number = this._herds[1] AND that.species_code = this.species_code",
        "silver.livestock_snapshots": f"{SAME_SITE} AND make_date(that.year, 6, 1) {SIGHTED}",
        "silver.antibiotic_use": f"{SAME_SITE} AND try(make_date(that.year, that.month, 1)) {SIGHTED}",
        "silver.svineflytning_windows": "this.species_code = 15 AND year(that.first_day) = year(this.moved_on)",
        "silver.chr_coverage": "that.subject = 'cattle_stays' AND that.number = this._herds[1] AND "
        "this.species_code = 12 AND year(this.moved_on) BETWEEN year(that.first_day) AND year(that.last_day)",
    },
)
