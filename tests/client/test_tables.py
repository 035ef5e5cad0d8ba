from hypothesis import example, given
from hypothesis import strategies as st

from calq.client.tables import read_table
from calq.writing import Table, csv_bytes

# An apostrophe of the user's own before a formula cannot be told from the guard.
names = st.text('=+-@;\t\n" 07aNé,', min_size=1, max_size=8)
numbers = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(names, numbers, st.booleans()), min_size=1, max_size=6))
@example([("007", 0.1, True), ("NA", 2.0, False), ("=1+1", -3.0, True), ("'a", 0.0, True)])
def test_a_written_table_reads_back(rows):
    table = read_table(csv_bytes(Table(["sample", "=value", "outlier"], rows)), of_classes=False)
    assert list(table.columns) == ["sample", "=value", "outlier"]
    assert list(table.itertuples(index=False, name=None)) == rows


def test_classes_that_look_like_numbers_stay_names():
    written = csv_bytes(Table(["reference", "predicted"], [["01", "1"], ["02", None]]))
    assert read_table(written, of_classes=True)["reference"].tolist() == ["01", "02"]
    assert read_table(written, of_classes=True)["predicted"].isna().tolist() == [False, True]
    assert read_table(written, of_classes=False)["reference"].tolist() == [1, 2]
