"""One simulated infant, shaped as in the thesis: hip, exam, sweep."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from coxa.core.arrays import Floats, Mask
from coxa.core.scan import Scan
from coxa.settings.cohort import Cohort
from coxa.simulate.hip import probe
from coxa.simulate.hip.anatomy import Hip, draw_hip, vary
from coxa.simulate.hip.echo import Scanner, draw_usual_scanner, draw_varied_scanner, render
from coxa.simulate.hip.frames.infant import simulate_frames
from coxa.simulate.hip.probe import Field, Pose
from coxa.simulate.hip.pulse_echo import render_pulses
from coxa.simulate.hip.soft_tissue import SoftTissue, draw_usual_tissue, draw_varied_tissue
from coxa.simulate.hip.sweep import Sweep, verdicts
from coxa.simulate.hip.tissue import tissue_seen

_VOLUME_EXTENT_MM = (42.0, 35.0, 28.0)


def simulate_infant(cohort: Cohort, seed: int, number: int) -> Iterator[Sweep]:
    """Yield every sweep of one infant, which depends on the seed and its number alone."""
    rng = np.random.default_rng([seed, number])
    age_days = int(rng.integers(2, 180))
    simulate = _simulate_volumes if cohort.kind == "volumes" else simulate_frames
    for side, exam, sweeps in simulate(rng, cohort, age_days):
        for count, sweep in enumerate(sweeps, 1):
            row = {"patient_id": f"S{seed}-{number + 1:03}", "side": side, "exam": exam}
            yield replace(sweep, row=row | {"sweep": count, "age_days": age_days, **sweep.row})


def _simulate_volumes(
    rng: np.random.Generator, cohort: Cohort, age_days: int
) -> Iterator[tuple[str, int, Iterator[Sweep]]]:
    usual_alpha = rng.normal(64, 4.5) if rng.random() < 0.55 else rng.uniform(38, 60)
    is_varied = cohort.variety == "wide"
    scanner = draw_usual_scanner(rng)

    for side in ("left", "right"):
        hip = draw_hip(rng, age_days, float(np.clip(usual_alpha + rng.normal(0, 3.5), 35, 76)))
        hip = vary(rng, hip) if is_varied else hip
        soft = (draw_varied_tissue if is_varied else draw_usual_tissue)(rng)
        for exam in range(1, cohort.exams + 1):
            visit = _Exam(rng, cohort, soft, draw_varied_scanner(rng) if is_varied else scanner)
            yield side, exam, visit.volumes(hip)


@dataclass(frozen=True)
class _Exam:
    rng: np.random.Generator
    cohort: Cohort
    soft: SoftTissue
    scanner: Scanner

    def volumes(self, hip: Hip) -> Iterator[Sweep]:
        rng, field = self.rng, self._volume_field(hip)
        held = probe.place_probe(rng, hip, field)
        for adequacy, severity in verdicts(rng, self.cohort):
            pose, fault = probe.settle(rng, held), None
            if adequacy != "yes":
                fault = str(rng.choice(probe.FAULTS))
                pose = probe.spoil(rng, pose, hip, field, fault, severity)
            array, labels = self._render(hip, pose, field)
            row = {"adequacy": adequacy, "fault": fault, **hip.truth(3)}
            scan = Scan(array, "volume", np.diag([*field.spacing, 1.0]))
            yield Sweep(scan, labels, _head_points(rng, hip, pose, field), row)

    def _volume_field(self, hip: Hip) -> Field:
        extent, spacing = np.array(_VOLUME_EXTENT_MM), np.full(3, self.cohort.voxel_mm)
        if self.cohort.variety == "wide":
            least = hip.head_radius * np.array([4.2, 2.4, 2.6]) + [2, hip.soft_tissue + 2, 2]
            extent = np.maximum(extent * self.rng.uniform(0.85, 1.2, 3), least)
            spacing = (spacing * self.rng.uniform([0.9, 0.8, 0.9], [1.2, 1.1, 1.6])).round(4)
        x, y, z = (extent / spacing).round().astype(int).tolist()
        return Field((x, y, z), tuple(spacing.tolist()))

    def _render(self, hip: Hip, pose: Pose, field: Field) -> tuple[Floats, dict[str, Mask]]:
        tissue = tissue_seen(hip, self.soft, pose, field)
        if self.cohort.echo == "pulses":
            # A generator of its own, so that both echo models see the same infants.
            return render_pulses(self.rng.spawn(1)[0], tissue, field), tissue.labels
        return render(self.rng.spawn(1)[0], tissue, self.scanner, field), tissue.labels


def _head_points(rng: np.random.Generator, hip: Hip, pose: Pose, field: Field) -> Floats:
    """Return points on the head's edge, in a coronal and a transverse slice through its centre.

    As in a real scan, none is out of view, or on the deep side, where the edge does not show.
    """
    turn = np.radians(np.linspace(-50, 230, 15) + rng.normal(0, 2, 15))
    across, up, zero = np.cos(turn), -np.sin(turn), np.zeros_like(turn)
    centre = pose.to_field(hip.head_centre)
    # If the head's centre is out of the sweep, the nearest slice is used.
    offset = np.clip(centre[2], 0, field.extent[2]) - centre[2]
    section = np.sqrt(max(hip.head_radius**2 - offset**2, 1))
    rings = [np.column_stack([section * across, section * up, zero + offset])]
    rings.append(hip.head_radius * np.column_stack([zero, up, across]))
    points = centre + np.concatenate(rings)
    return points[np.all((points > -1e-6) & (points < field.extent + 1e-6), axis=1)]
