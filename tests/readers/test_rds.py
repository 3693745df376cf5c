"""The .rds reader against rdata, and against the files written by R that rdata ships."""

import bz2
import gzip
import io
import lzma
import struct
from importlib.resources import files

import pandas as pd
import pyarrow as pa
import pytest
import rdata
from hypothesis import given
from hypothesis import strategies as st

from landbruget.demo.rds import rds
from landbruget.readers import rds as reader
from landbruget.runtime.errors import ReadError

WRITTEN_BY_R = files("rdata") / "tests" / "data" / "generated"
FRAMES = ("", "_dtypes", "_dtypes_with_na", "_float_with_na_nan", "_int_rownames", "_range_rownames", "_rownames")
SMALL = pa.table({"text": ["Sø", None, "", "Sø"], "number": [0.015, 88e6, None, 1e-9]})


def read(data):
    return pa.concat_tables(records.rows for records in reader.read_rds(io.BytesIO(data))).to_pydict()


def by_r(name, version=3):
    return (WRITTEN_BY_R / f"test_{name}__xdr__version_{version}.rds").read_bytes()


def assert_same(texts, values):
    assert len(texts) == len(values)
    for text, value in zip(texts, values, strict=True):
        if pd.isna(value):
            assert text is None
        elif isinstance(value, str):
            assert text == value
        else:
            assert float({"true": 1, "false": 0}.get(text, text)) == value


def oracle(data):
    return rdata.read_rds(io.BytesIO(data))


def framed(vector):
    """A vector that R wrote, as the one column of a frame. Symbols come later, so references keep their numbers."""
    empty = gzip.decompress(rds(pa.table({"x": pa.array([], pa.float64())})))
    header = 18 + int.from_bytes(vector[14:18])
    return empty.replace(struct.pack(">ii", 14, 0), vector[header:], 1)


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("kind", FRAMES)
def test_frames_that_r_wrote_read_as_in_rdata(kind, version):
    data = by_r(f"dataframe{kind}", version)
    expected = oracle(data)
    if "complex" in expected:
        with pytest.raises(ReadError, match="R's type 15"):
            read(data)
        return
    found = read(data)
    assert list(found) == list(expected)
    for name, texts in found.items():
        assert_same(texts, list(expected[name]))


@pytest.mark.parametrize(
    "name",
    [
        *("altrep_compact_intseq_asymmetric", "altrep_compact_realseq_asymmetric", "altrep_wrap_real"),
        *("altrep_wrap_string", "altrep_wrap_logical", "nullable_int", "nullable_logical", "factor"),
        *("encoding_latin1", "encoding_utf8"),
    ],
)
def test_each_way_in_which_r_stores_a_column_reads_as_in_rdata(name):
    expected = oracle(by_r(name))
    assert_same(read(framed(by_r(name)))["x"], expected.tolist())


def test_numbers_that_r_has_yet_to_turn_into_text_keep_their_values():
    data = by_r("altrep_deferred_string")
    assert_same(read(framed(data))["x"], [float(text) for text in oracle(data)])


@given(st.lists(st.tuples(st.none() | st.text("aø \x00"), st.none() | st.floats(-1e30, 1e30)), min_size=1), st.data())
def test_batches_and_blocks_may_break_anywhere(rows, data):
    texts, numbers = zip(*rows, strict=True)
    file = rds(pa.table({"t": pa.array(texts, pa.string()), "n": pa.array(numbers, pa.float64())}))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reader, "BATCH_ROWS", data.draw(st.integers(1, 5)))
        patch.setattr("landbruget.readers.rds_stream.BLOCK_BYTES", data.draw(st.integers(2, 40)))
        found = read(file)
    assert found["t"] == list(texts)
    assert_same(found["n"], numbers)


@pytest.mark.parametrize("pack", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_the_demos_file_reads_as_in_rdata_under_each_compression(pack):
    data = pack(gzip.decompress(rds(SMALL)))
    found, expected = read(data), oracle(data)
    assert found == {"text": ["Sø", None, "", "Sø"], "number": ["0.015", "88000000", None, "0.000000001"]}
    for name, texts in found.items():
        assert_same(texts, list(expected[name]))


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_cut_anywhere_is_refused(pack):
    data = pack(gzip.decompress(rds(SMALL)))
    for end in range(len(data)):
        with pytest.raises(ReadError):
            read(data[:end])


@pytest.mark.parametrize("name", ["list", "vector", "function", "s4"])
def test_other_r_objects_are_refused(name):
    with pytest.raises(ReadError, match="data frame"):
        read(by_r(name))


def test_a_column_past_the_limit_is_refused_at_once():
    with pytest.raises(ReadError, match="limit"):
        read(framed(bytes(18) + struct.pack(">ii", 14, 2**31 - 1)))
