import json

from hypothesis import given
from hypothesis import strategies as st

from landbruget.readers.rows import records

KINDS = (st.booleans(), st.integers(-(2**63), 2**64 - 1), st.text(), st.just(2.5))


@given(st.one_of(st.lists(kind | st.none(), min_size=1) for kind in (*KINDS, st.one_of(KINDS))))
def test_values_become_their_json_text_whatever_shares_their_column(values):
    expected = [value if value is None or isinstance(value, str) else json.dumps(value) for value in values]
    assert records({"a": value} for value in values).rows["a"].to_pylist() == expected
