"""What each source's first national fetch takes, roughly, for `doctor` and the check of the disk.

No figure is from a live run. They follow from published row counts and file sizes and from the demo scaled up, and
the requests of `companies`, `environmental_permits` and `spf_health` are guesses. They are kept apart from the
declarations, so that correcting one rebuilds no table.
"""

from landbruget.schema.datasets import Size

SIZES = {
    "afforestation": Size(40),
    "bnbo": Size(40),
    "boreholes": Size(100, requests=300, download_mb=1300),
    "buildings": Size(500, requests=5500, download_mb=3000),
    "cadastre": Size(1100),
    "chr": Size(300, requests=200_000, download_mb=1500),
    "climate": Size(300, requests=2000, download_mb=6000, years=16),
    "companies": Size(300, requests=25_000, download_mb=2500),
    "dagi": Size(150),
    "environmental_permits": Size(200, requests=50_000, download_mb=1000),
    "farm_analyses": Size(600),
    "field_blocks": Size(350),
    "fields": Size(4400, years=3),
    "groundwater_pesticides": Size(100, requests=2, download_mb=50),
    "groundwater_zones": Size(40),
    "organic_areas": Size(200, years=3),
    "pesticide_dataset": Size(8600, requests=2, download_mb=2625),
    "pesticide_products": Size(5, requests=3, download_mb=3),
    "playgrounds": Size(10, requests=1, download_mb=30),
    "small_biotopes": Size(10),
    "soil_types": Size(50),
    "spf_health": Size(10, requests=6000, download_mb=20),
    "statistics": Size(5, requests=8, download_mb=5),
    "subsidy_commitments": Size(80),
    "surface_water_chemistry": Size(200, requests=200, download_mb=150),
    "svineflytning": Size(150, requests=400, download_mb=2000),
    "water_projects": Size(40),
    "water_typology": Size(70),
    "wetlands": Size(250),
}
