from hypothesis import given
from hypothesis import strategies as st

from ner_tools.results.stamp import CUT, FieldNames, Stamp

WORD = st.integers(0, 2**32 - 1)
STAMPS = st.builds(
    Stamp,
    WORD,
    st.integers(0, 2**64 - 1),
    WORD,
    WORD,
    st.integers(0, 15),
    st.tuples(*[WORD] * 60),
    WORD,
    st.integers(0, 2**16 - 1),
)


@given(STAMPS, st.lists(st.text(), max_size=3), st.lists(st.text(), max_size=2))
def test_a_stamp_reads_back_or_says_that_it_was_cut(stamp, labels, addresses):
    names = FieldNames(labels, addresses)
    whole, narrow = (stamp.encode(names.encode(), width) for width in (10**6, 254))
    assert Stamp.decode(whole) == stamp
    assert list(map(list, FieldNames.decode(whole)[:2])) == [labels, addresses]
    assert len(narrow.encode()) <= 254
    assert Stamp.decode(narrow)[:5] == (*stamp[:4], stamp.flags | CUT)


@given(st.text().map("1{}".format))
def test_any_other_cell_is_read_without_an_error(cell):
    assert Stamp.decode(cell) is None or len(cell) > 28
