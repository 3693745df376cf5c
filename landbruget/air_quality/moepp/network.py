"""The monitoring network: its stations, pollutants and time zone."""

from datetime import date, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

ZONE = ZoneInfo("Europe/Skopje")
FIRST_DAY = date(2007, 1, 1)


class Station(NamedTuple):
    id: int
    region: int
    name_mk: str
    name_en: str


class Pollutant(NamedTuple):
    parameter: str
    """Its name in a request."""
    key: str
    """Its name in a response."""
    label: str
    unit: str = "µg/m³"

    @property
    def column(self) -> str:
        return self.parameter.lower()


REGIONS = {1: "Skopje", 2: "West/Southwest", 3: "East/Southeast"}
STATIONS = (
    Station(1, 1, "ЦЕНТАР", "CENTAR"),
    Station(31, 1, "ГАЗИ БАБА", "GAZI BABA"),
    Station(32, 1, "ЛИСИЧЕ", "LISICE"),
    Station(44, 1, "РЕКТОРАТ", "RECTORATE"),
    Station(46, 1, "МИЛАДИНОВЦИ", "MILADINOVCI"),
    Station(48, 1, "КАРПОШ", "KARPOSH"),
    Station(64, 1, "МОБИЛНА ЃП", "MOBILE GP"),
    Station(36, 2, "КИЧЕВО", "KICHEVO"),
    Station(38, 2, "БИТОЛА 1", "BITOLA 1"),
    Station(39, 2, "БИТОЛА 2", "BITOLA 2"),
    Station(42, 2, "ТЕТОВО", "TETOVO"),
    Station(43, 2, "ЛАЗАРОПОЛЕ", "LAZAROPOLE"),
    Station(50, 2, "ГОСТИВАР", "GOSTIVAR"),
    Station(52, 2, "ПРИЛЕП", "PRILEP"),
    Station(58, 2, "ОХРИД", "OHRID"),
    Station(35, 3, "КОЧАНИ", "KOCHANI"),
    Station(37, 3, "КУМАНОВО", "KUMANOVO"),
    Station(41, 3, "ВЕЛЕС 2", "VELES 2"),
    Station(45, 3, "КАВАДАРЦИ", "KAVADARCI"),
    Station(49, 3, "СТРУМИЦА", "STRUMICA"),
    Station(51, 3, "ГЕВГЕЛИЈА", "GEVGELIJA"),
    Station(53, 3, "БЕРОВО", "BEROVO"),
)
POLLUTANTS = (
    Pollutant("PM10", "pM10_Value", "PM10"),
    Pollutant("PM25", "pM25_Value", "PM2.5"),
    Pollutant("NO2", "nO2_Value", "NO₂"),
    Pollutant("SO2", "sO2_Value", "SO₂"),
    Pollutant("O3", "o3_Value", "O₃"),
    Pollutant("CO", "cO_Value", "CO", "mg/m³"),
)
COLUMNS = tuple(pollutant.column for pollutant in POLLUTANTS)


def today() -> date:
    """Return today's date in North Macedonia."""
    return datetime.now(ZONE).date()


def by_station(values: dict[int, str]) -> str:
    """Return SQL that looks up the text for `station_id` in `values`."""
    texts = ", ".join(f"'{values[n]}'" if n in values else "NULL" for n in range(1, max(values) + 1))
    return f"[{texts}][station_id]"
