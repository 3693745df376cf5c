"""Reads published evaluations back from Supabase, as a website would."""

from datetime import date
from typing import TYPE_CHECKING, Any, Literal

from pydantic import BaseModel, Json

from landbruget.charities import published
from landbruget.charities.eins import normal

if TYPE_CHECKING:
    from supabase import Client


class PublishedCharity(BaseModel):
    """A row of `public.charities`."""

    ein: str
    name: str
    status: str
    tier: Literal["rich", "baseline", "hidden"]
    score: int | None
    """None while parts are unknown. It then lies from `score_low` to `score_high`."""
    score_low: int | None = None
    score_high: int | None = None
    impact: int
    alignment: int
    risk: int
    data_confidence: float
    wallet_tag: Literal["ZAKAT-ELIGIBLE", "SADAQAH-ELIGIBLE"]
    cause: str
    revenue_usd: int | None
    period_end: date | None
    program_ratio: float | None
    is_hidden: bool
    headline: str
    written_by: str
    rubric_version: str
    as_of: date
    document: Json[dict[str, Any]]


class CharityRepository:
    """Reads published charities with a Supabase client."""

    def __init__(self, client: "Client") -> None:
        self._client = client

    def get_by_ein(self, ein: str) -> PublishedCharity | None:
        """Return the charity, or None if it is not published. The EIN may have its hyphen or not."""
        rows = self._client.table(published.TABLE.short_name).select("*").eq("ein", normal(ein)).execute().data
        return PublishedCharity.model_validate(rows[0]) if rows else None

    get = get_by_ein
