import pytest
from hypothesis import given
from hypothesis import strategies as st

from calq_tasks.report.wording import number, short


@pytest.mark.parametrize(
    ("value", "text"),
    [(0.1, "0.100"), (-12.34, "−12.3"), (99.97, "100"), (12345.6, "12346"), (0, "0"), (None, "–")],
)
def test_numbers_have_three_significant_digits(value, text):
    assert number(value) == text


@given(st.floats(1e-30, 1e30))
def test_a_number_reads_back_as_itself(value):
    assert float(number(-value).replace("−", "-")) == pytest.approx(-value, rel=0.005, abs=0)


@given(st.text(), st.integers(4, 40))
def test_a_short_name_fits_and_is_printable(name, most):
    assert len(short(name, most)) == min(len(name), most)
    assert short(name, most).isprintable()
