"""The exams of a study table: each one's scans of both hips, and the infant's age."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from coxa.core.errors import InputError
from coxa.io.scans import Spacing


@dataclass(frozen=True)
class ExamScan:
    """A scan of one hip, or one frame of it, with its label files if it has any."""

    side: str
    path: Path
    frame: int | None = None
    spacing_mm: Spacing | None = None
    labels: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Exam:
    """One visit of one infant.

    Attributes:
        ages_days: Each age that its rows give, and the first row that gives it.
    """

    scans: list[ExamScan]
    patient_id: str | None = None
    name: str = "1"
    ages_days: tuple[tuple[float, int], ...] = ()

    @property
    def title(self) -> str:
        return f"Patient {self.patient_id}, exam {self.name}" if self.patient_id else "Hip exam"

    def age_days(self, default: float | None) -> float | None:
        """Return the one age of its rows.

        Raises:
            InputError: The rows disagree.
        """
        if len(self.ages_days) > 1:
            found = " and ".join(f"{days:g} in row {row}" for days, row in self.ages_days)
            raise InputError(f"{self.title}: age_days is {found}. Give an exam one age.")
        return self.ages_days[0][0] if self.ages_days else default


def read_exams(table: Path) -> Iterator[Exam]:
    """Yield an exam for each `patient_id` and `exam` of a study table."""
    from coxa.io.study import read_study, rows_of  # pandas is slow to import

    exams: dict[tuple[str, str], dict[int, dict]] = {}
    for number, row in rows_of(read_study(table)).items():
        if not {"scan", "side"} <= set(row):
            raise InputError(f"{table}: row {number} needs a scan and a side. Fill them in.")
        exams.setdefault((row["patient_id"], row.get("exam", "1")), {})[number] = row
    if not exams:
        raise InputError(f"{table}: has no rows below its header. Add one for each scan.")
    for (patient_id, name), rows in exams.items():
        scans, ages = [], dict[float, int]()
        for number, row in rows.items():
            path, frame, spacing = (
                table.parent / row["scan"],
                row.get("frame"),
                row.get("spacing_mm"),
            )
            labels = tuple(table.parent / row[key] for key in ("labels", "points") if key in row)
            scans.append(ExamScan(row["side"], path, frame, spacing, labels * ("labels" in row)))
            if "age_days" in row:
                ages.setdefault(row["age_days"], number)
        yield Exam(scans, patient_id, name, tuple(ages.items()))
