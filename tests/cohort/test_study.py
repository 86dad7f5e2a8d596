from collections import Counter

import numpy as np
import pandas as pd
import pytest
from files import ball, write_image
from hypothesis import given
from hypothesis import strategies as st

from coxa.cohort.split import assign_folds, folds_in
from coxa.core.errors import InputError
from coxa.settings.workflow import Split


def study_of(patients, **columns):
    return pd.DataFrame({"patient_id": [f"P{n}" for n in patients], "labels": "a.nrrd", **columns})


@given(count=st.integers(5, 40), seed=st.integers(0, 99))
def test_folds_are_even_and_ignore_the_order_and_number_of_rows(count, seed):
    folds = assign_folds(study_of(range(count)), Split(), seed)

    sizes = Counter(folds.values())
    assert sizes.pop(None) == min(round(count / 4), count - 4)
    assert sorted(sizes) == [0, 1, 2, 3]
    assert max(sizes.values()) - min(sizes.values()) <= 1
    assert assign_folds(study_of([*range(count)][::-1] * 3), Split(), seed) == folds


def test_the_tables_own_split_and_folds_are_kept():
    study = study_of(range(6), split=["test", *["train"] * 5], fold=[None, 4, 3, 2, 1, 1])

    assert list(assign_folds(study, Split(), 0).values()) == [None, 3, 2, 1, 0, 0]


@given(seed=st.integers(0, 99))
def test_drawing_a_test_split_empties_none_of_the_tables_folds(seed):
    study = study_of(range(6), fold=[1, 1, 2, 2, 3, 3])

    folds = Counter(assign_folds(study, Split(folds=folds_in(study)), seed).values())

    assert (folds.pop(None), sorted(folds)) == (2, [0, 1, 2])


def test_too_few_patients_are_refused():
    with pytest.raises(InputError, match="too few patients"):
        assign_folds(study_of(range(4)), Split(), 0)


def test_check_lists_every_problem_at_once_by_row(tmp_path, coxa_command):
    for number in range(4):
        write_image(tmp_path / f"{number}.nrrd", ball() * (number + 1))
    write_image(tmp_path / "copy.mha", ball())
    write_image(tmp_path / "far.nrrd", ball(), origin=(500, 0, 0))
    write_image(tmp_path / "odd.nrrd", ball() * np.uint8(77))
    rows = [
        "A,0.nrrd,,0,L",
        "A,0.nrrd,,1,L",
        "B,gone.nrrd,,,L",
        "C,1.nrrd,far.nrrd,,L",
        "D,2.nrrd,odd.nrrd,,L",
        "E,3.nrrd,,,up",
        "F,copy.mha,,,L",
    ]
    (tmp_path / "study.csv").write_text("\n".join(["patient_id,scan,labels,fold,side", *rows]))

    outcome = coxa_command("check", tmp_path / "study.csv", "--json")

    assert outcome.status == 2
    causes = {
        2: "more than one fold",
        3: "listed twice",
        4: "not found",
        5: "origin",
        6: "77",
        7: "side",
        8: "another patient",
    }
    for row, cause in causes.items():
        assert any(line["row"] == row and cause in line["problem"] for line in outcome.lines), cause


def test_check_asks_for_the_spacing_of_an_uncalibrated_volume(tmp_path, coxa_command):
    write_image(tmp_path / "a.nrrd", ball(), spacing=(1, 1, 1))
    (tmp_path / "study.csv").write_text("patient_id,scan,spacing_mm\nA,a.nrrd,\nB,a.nrrd,0.3\n")

    lines = coxa_command("check", tmp_path / "study.csv", "--json").lines

    assert [line["row"] for line in lines if "spacing_mm" in line["problem"]] == [2]
