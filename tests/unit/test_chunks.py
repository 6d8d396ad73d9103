"""Chunks hold exactly what was written, and ranks share them with no row lost or doubled."""

import os
import tempfile
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

from mscompat import chunks

DTYPES = arrays.scalar_dtypes() | arrays.byte_string_dtypes() | arrays.unicode_string_dtypes()
KEYS = st.text() | st.integers() | st.tuples(st.binary(), st.booleans())
LEAVES = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.complex_numbers(),
    st.text(st.characters()),
    st.binary(),
    DTYPES.flatmap(arrays.from_dtype),
    arrays.arrays(DTYPES | arrays.array_dtypes(), arrays.array_shapes(min_dims=0, min_side=0, max_side=3)),
)
SAMPLES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
    max_leaves=4,
)


def exactly(value):
    if isinstance(value, np.ndarray | np.generic):
        return type(value), value.dtype, value.shape, value.tobytes()
    if isinstance(value, dict):
        return dict, [exactly(item) for item in value.items()]
    return type(value), [exactly(item) for item in value] if isinstance(value, list | tuple) else ascii(value)


@settings(max_examples=80)
@given(st.lists(SAMPLES, max_size=3))
def test_samples_come_back_with_their_types(samples):
    with tempfile.TemporaryDirectory() as folder:
        chunks.split(samples, folder, 2)
        assert exactly(list(chunks.Reader(folder))) == exactly(samples)


@settings(max_examples=60)
@given(st.integers(0, 40), st.integers(1, 12), st.integers(1, 50))
def test_chunks_are_exact_and_shares_are_even_and_whole(total, rows, ranks):
    with tempfile.TemporaryDirectory() as folder:
        paths = chunks.split(lambda: (b"%04d" % at for at in range(total)), folder, rows)
        row_bytes = 12 + 9 + 4
        sizes = [os.path.getsize(path) / row_bytes for path in paths]
        assert sizes == [min(rows, total - start) for start in range(0, total, rows)]
        readers = [chunks.Reader(folder, rank, ranks) for rank in range(ranks)]
        shares = [list(reader) for reader in readers]
        assert [int(row) for share in shares for row in share] == list(range(total))
        assert {len(share) for share in shares} <= {total // ranks, -(-total // ranks)}
        assert [(len(reader), list(reader)) for reader in readers] == [(len(each), each) for each in shares]


def test_views_and_reused_buffers_are_stored_as_they_were(tmp_path):
    def samples():
        buffer = np.zeros((2, 4), ">i2")
        for at in range(3):
            buffer[:] = np.arange(4) + at
            yield buffer.T[::2]

    chunks.split(samples(), tmp_path, 5)
    assert [row.tolist() for row in chunks.Reader(tmp_path)] == [[[n, n], [n + 2, n + 2]] for n in range(3)]


def test_a_split_replaces_its_own_set_whole_or_not_at_all(tmp_path):
    def failing():
        yield from range(5)
        raise OSError("the source has gone")

    (tmp_path / "notes.txt").touch()
    others = chunks.split("abc", tmp_path, 2, name="data.1")
    chunks.split(range(10), tmp_path, 2)
    with pytest.raises(OSError, match="has gone"):
        chunks.split(failing(), tmp_path, 2)
    assert list(chunks.Reader(tmp_path)) == list(range(10))
    (tmp_path / "data.7.00000.chunk").write_text("left by a split that was killed")
    paths = chunks.split(range(3), tmp_path, 2)
    assert sorted(map(str, tmp_path.glob("*.chunk"))) == sorted(paths + others)
    assert list(chunks.Reader(tmp_path)) == [0, 1, 2]
    assert list(chunks.Reader(tmp_path, name="data.1")) == list("abc")
    assert (tmp_path / "notes.txt").exists()


def test_any_missing_cut_flipped_or_swapped_chunk_is_noticed(tmp_path):
    first, second = map(Path, chunks.split(range(4), tmp_path, 2))
    whole = second.read_bytes()
    flipped = [whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(len(whole))]
    for content in (*flipped, *(whole[:size] for size in range(len(whole))), first.read_bytes()):
        second.write_bytes(content)
        with pytest.raises(chunks.ChunkError, match=second.name):
            list(chunks.Reader(tmp_path))
    second.unlink()
    with pytest.raises(chunks.ChunkError, match="missing"):
        chunks.Reader(tmp_path, 0, 2)  # though the chunk is another rank's
    with pytest.raises(chunks.ChunkError, match="no split"):
        chunks.Reader(tmp_path / "elsewhere")


@pytest.mark.parametrize("sample", [np.array([{}]), {1}, np.ma.array([1]), [object()]])
def test_what_would_need_pickle_is_refused(tmp_path, sample):
    with pytest.raises(TypeError, match=r"sample 3: .* cannot be stored"):
        chunks.split([0, 1, 2, sample], tmp_path, 2)
    assert not list(tmp_path.glob("*.chunk"))


def test_bad_arguments_are_refused(tmp_path):
    with pytest.raises(ValueError, match="`rows`"):
        chunks.split([1], tmp_path, 0)
    with pytest.raises(ValueError, match="`name`"):
        chunks.split([1], tmp_path, 1, name="../up")
    with pytest.raises(ValueError, match="from 0 to 1"):
        chunks.Reader(tmp_path, 2, 2)


def test_memory_does_not_grow_with_the_chunk(tmp_path):
    tracemalloc.start()
    try:
        chunks.split((np.zeros(100_000, np.uint8) for _ in range(200)), tmp_path, 200)
        assert sum(row.size for row in chunks.Reader(tmp_path)) == 20_000_000
        assert tracemalloc.get_traced_memory()[1] < 2_000_000
    finally:
        tracemalloc.stop()
