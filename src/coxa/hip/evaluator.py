"""Measuring a held-out hip by our geometry and by the thesis's, whether it is adequate or not."""

import math
from typing import Any

from PIL.Image import Image

from coxa.hip.analysis import Analysis
from coxa.hip.findings import measure_masks_by_thesis
from coxa.hip.overlay import draw_panel
from coxa.hip.predicted import Reader
from coxa.hip.result import MEASURES
from coxa.subject.case import Case
from coxa.subject.measures import BY_THESIS, INTERVAL_SCALE, TRUE
from coxa.subject.prediction import Row

_ALPHAS = {"ours": "", "thesis's recipe": BY_THESIS, "reference": TRUE}


class Evaluator(Reader):
    def row(self, case: Case) -> Row:
        masks, found, adequacy, scales = self._likeliest(case)
        by_thesis = measure_masks_by_thesis(masks, case.affine, case.is_calibrated)
        sources = {"": found.values, BY_THESIS: by_thesis.values, INTERVAL_SCALE: scales}
        return {
            **{
                prefix + name: own.get(name) for prefix, own in sources.items() for name in MEASURES
            },
            "criteria": adequacy.score,
            "weakest_criterion": adequacy.weakest and adequacy.weakest.code,
            "objection": adequacy.objection and adequacy.objection.text,
        }

    def draw(self, case: Case, row: Any, caption: str = "") -> Image:
        masks, found, adequacy, _ = self._likeliest(case)
        values = {label: row[prefix + "alpha_deg"] for label, prefix in _ALPHAS.items()}
        text = ", ".join(f"{label} {at:.1f}°" for label, at in values.items() if _is_known(at))
        verdict = adequacy.objection.text if adequacy.objection else f"Alpha: {text}"
        return draw_panel(
            case.image, case.affine, masks, caption or f"Row {row['row']}. {verdict}", found.sketch
        )

    def _likeliest(self, case: Case) -> Analysis:
        """A study's references are of one hip, so a dual screen counts by its better pane."""
        panes = self.analyse(case.image, case.affine, case.is_calibrated)
        return max(panes, key=lambda own: own.adequacy.score)


def _is_known(value: float | None) -> bool:
    return value is not None and not math.isnan(value)
