import csv

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import coxa
from coxa.io.tables import write_csv

HEADER = ["patient_id", "side", "scan", "spacing_mm", "adequacy", "Clinic"]
ROWS = [["007", "L", "a.dcm", "0.07", "Yes", "north"], ["07", "Right", "b.dcm", "", "maybe", "NA"]]
AGREEMENT = ("--subject", "hip", "--rater", "rater", "--value", "alpha", "--json")


def assert_is_the_study(study):
    assert study["patient_id"].tolist() == ["007", "07"]
    assert study["side"].tolist() == ["left", "right"]
    assert study["spacing_mm"].tolist() == [0.07, None]
    assert study["adequacy"].tolist() == ["yes", "maybe"]
    assert study["Clinic"].tolist() == ["north", "NA"]


@given(
    separator=st.sampled_from(",;\t"),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig"]),
    decimal=st.sampled_from(".,"),
    title=st.booleans(),
    shouting=st.booleans(),
)
def test_a_csv_means_the_same_however_it_was_saved(
    tmp_path_factory, separator, ending, encoding, decimal, title, shouting
):
    header = [
        name.upper().replace("_", " ") if shouting else name for name in HEADER[:-1]
    ] + HEADER[-1:]
    first = [cell.replace("0.07", f"0{decimal}07") for cell in ROWS[0]]
    path = tmp_path_factory.mktemp("table") / "study.csv"
    with path.open("w", encoding=encoding, newline="") as file:
        rows = [["Hips, 2026"], []] * title + [header, first, [""] * 6, ROWS[1]]
        csv.writer(file, delimiter=separator, lineterminator=ending).writerows(rows)

    assert_is_the_study(coxa.read_study(path))


def test_excel_keeps_identifiers_as_it_shows_them(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet()
    for row in (HEADER, [7, *ROWS[0][1:3], 0.07, *ROWS[0][4:]], ROWS[1]):
        sheet.append(row)
    sheet["A2"].number_format = "000"
    book.save(tmp_path / "study.xlsx")

    assert_is_the_study(coxa.read_study(tmp_path / "study.xlsx"))


def test_every_bad_cell_and_leaking_patient_is_named_by_row(tmp_path):
    (tmp_path / "study.csv").write_text(
        "patient_id,side,fold,age_days\nP04,up,1,3\nP04,L,2,-1\n,L,2,3\n"
    )

    with pytest.raises(coxa.InputError) as refusal:
        coxa.read_study(tmp_path / "study.csv")

    for expected in (
        "row 2: side 'up'",
        "row 3: age_days '-1'",
        "row 4: patient_id",
        "P04 is in more than one fold",
    ):
        assert expected in str(refusal.value)


def test_text_that_looks_like_a_formula_is_written_inert(tmp_path):
    write_csv(tmp_path / "a.csv", ["scan", "bias"], [{"scan": "=1+1", "bias": -1.5}])

    assert pd.read_csv(tmp_path / "a.csv").iloc[0].tolist() == ["'=1+1", -1.5]


def test_agreement_uses_complete_pairs_and_names_the_rest(tmp_path, coxa_command):
    rows = "H1,B,53\nH1,A,50\nH2,A,60\nH2,B,61\nH3,A,70\nH3,B,72\nH4,A,55\nH5,A,58\nH5,B,\n"
    (tmp_path / "a.csv").write_text("hip,rater,alpha\n" + rows)

    (found,) = coxa_command("agreement", tmp_path / "a.csv", *AGREEMENT).lines

    assert (found["subjects_used"], found["subjects_dropped"]) == (3, ["H4", "H5"])
    assert (found["bias"], *found["limits_of_agreement"]) == pytest.approx((2, 0.04, 3.96))


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("H1,A,50\nH1,B,51\nH02,A,60\nH02,A,61\n", "H02"),
        ("H1,A,60\nH1,B,60\nH2,A,60\nH2,B,60\n", "variance"),
        ('H1,A,"1,234"\n', "thousands"),
        ("H1,A,50,5\n", "more cells"),
        ("", "2 subjects"),
    ],
)
def test_ambiguous_ratings_are_refused_with_their_cause(tmp_path, coxa_command, rows, cause):
    (tmp_path / "a.csv").write_text("hip,rater,alpha\n" + rows)

    outcome = coxa_command("agreement", tmp_path / "a.csv", *AGREEMENT)

    assert (outcome.status, outcome.out) == (2, "")
    assert cause in outcome.err
