"""Builds the table `holdings`: each legal owner's shares in a firm, for each period in which they were unchanged."""

from landbruget.schema.models import Sql

# A sole trader, a small personal business and the estate of a deceased person are that person.
PERSONS_FORMS = (10, 15, 20)
HOLDINGS = Sql(f"""
    CREATE TEMP TABLE holdings AS
    WITH entries AS (
        SELECT cvr, ended_on, unnest(from_json(legal_owners,
            '[{{"kind": "TEXT", "cvr": "TEXT", "from": "DATE", "to": "DATE", "capital": "DOUBLE", "votes": "DOUBLE"}}]'
        )) AS entry
        FROM silver.companies WHERE cvr_valid
    )
    SELECT
        entries.cvr,
        entry.kind = 'person' OR coalesce(owner.legal_form_code IN {PERSONS_FORMS}, false) AS is_person,
        if(is_person, NULL, entry.cvr) AS owner_cvr,
        entry.from AS owned_from,
        coalesce(entry.to, entries.ended_on) AS owned_to,
        entry.capital,
        entry.votes
    FROM entries LEFT JOIN silver.companies AS owner ON owner.cvr = entry.cvr
    -- A firm may hold its own shares.
    WHERE entry.cvr IS DISTINCT FROM entries.cvr""")
