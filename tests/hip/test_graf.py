import pytest

from coxa.hip.graf import classify
from coxa.subject.age import Age


@pytest.mark.parametrize(
    ("alpha", "beta", "days", "expected"),
    [
        (60, 55, None, "Ia"),
        (60, 55.01, None, "Ib"),
        (60, None, 10, "I"),
        (59.99, 50, 41, "IIa"),
        (55, 50, 42, "IIa+"),
        (54.99, 50, 42, "IIa-"),
        (59.99, 50, 83, "IIa+"),
        (59.99, 50, 84, "IIb"),
        (50, 80, 100, "IIb"),
        (50, 60, None, "IIa/IIb"),
        (49.99, 77, 10, "IIc"),
        (43, 77.01, 10, "D"),
        (43, None, 10, "IIc/D"),
        (42.99, 60, 10, "III/IV"),
    ],
)
def test_each_boundary_of_the_table(alpha, beta, days, expected):
    assert classify(alpha, beta, Age(days)) == expected


def test_the_age_of_maturity_can_be_moved():
    assert [classify(59.9, None, Age(days, mature_days=91)) for days in (90, 91)] == [
        "IIa+",
        "IIb",
    ]
