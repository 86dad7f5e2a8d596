"""The report's plots."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from sklearn.metrics import roc_curve

from coxa.core.arrays import Floats, Mask
from coxa.evaluation.results import Agreement, Number

_INK, _GREY = "#1f6f8b", "#777777"


def _panels(count: int, height: float = 3.0, columns: int = 3) -> tuple[Figure, list[Axes]]:
    columns = min(count, columns)
    rows = math.ceil(count / columns)
    figure = Figure((3.7 * columns, height * rows), dpi=100, layout="constrained")
    panels = [figure.add_subplot(rows, columns, index + 1) for index in range(count)]
    for panel in panels:
        panel.spines[["top", "right"]].set_visible(False)
        panel.tick_params(labelsize=9)
    return figure, panels


def _picture(figure: Figure) -> Image.Image:
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return Image.fromarray(np.asarray(canvas.buffer_rgba()))


def box_plots(scores: Mapping[str, pd.DataFrame], labels: Mapping[str, str]) -> Image.Image:
    """Plot each metric of `labels` for each method."""
    figure, panels = _panels(len(labels), height=1.0 + 0.33 * len(scores))
    for index, (panel, (metric, label)) in enumerate(zip(panels, labels.items(), strict=True)):
        samples = [
            rows.reindex(columns=[metric])[metric].dropna().astype(float)
            for rows in scores.values()
        ]
        names = list(scores) if index % 3 == 0 else [""] * len(scores)
        style: dict[str, Any] = {"medianprops": {"color": _INK}, "flierprops": {"markersize": 3}}
        panel.boxplot(samples, tick_labels=names, orientation="horizontal", widths=0.6, **style)
        panel.invert_yaxis()
        panel.set_xlabel(label)
    return _picture(figure)


def bland_altman_plots(retests: Mapping[str, Agreement], across: str, up: str) -> Image.Image:
    figure, panels = _panels(len(retests), columns=4)
    for panel, (label, retest) in zip(panels, retests.items(), strict=True):
        first, second = np.transpose(retest.pairs)
        panel.scatter((first + second) / 2, second - first, s=14, color=_INK)
        panel.axhline(retest.bias or 0, color=_GREY)
        for limit in retest.limits_of_agreement or ():
            panel.axhline(limit or 0, color=_GREY, linestyle="--")
        panel.set(title=label, xlabel=across, ylabel=up)
    return _picture(figure)


def truth_plots(agreed: Mapping[str, Agreement]) -> Image.Image:
    figure, panels = _panels(len(agreed), height=3.3, columns=4)
    for panel, (label, found) in zip(panels, agreed.items(), strict=True):
        truth, measured = np.transpose(found.pairs)
        panel.axline((truth.mean(), truth.mean()), slope=1, color=_GREY, linewidth=1)
        panel.scatter(truth, measured, s=10, color=_INK)
        panel.set(title=label, xlabel="Reference", ylabel="Measured")
    return _picture(figure)


def reliability_plot(curves: Mapping[str, list[tuple[float, Number]]]) -> Image.Image:
    """Plot, for each measure, the share that is covered against the share that was promised."""
    figure, (panel,) = _panels(1, height=4.2)
    figure.set_figwidth(5)
    panel.plot([0.45, 1], [0.45, 1], color=_GREY, linestyle=":")
    for label, points in curves.items():
        panel.plot(*np.array(points, float).T, ".-", label=label)
    panel.set(xlabel="Promised coverage", ylabel="Coverage on the test scans")
    panel.legend(frameon=False, fontsize=8)
    return _picture(figure)


def roc_plots(subsets: Mapping[str, tuple[Mask, Mapping[str, Floats]]]) -> Image.Image:
    """Plot, for each subset's (is adequate, {method: scores}), a curve for each method."""
    figure, panels = _panels(len(subsets), height=4.2)
    figure.set_figwidth(9)
    for panel, (title, (is_adequate, methods)) in zip(panels, subsets.items(), strict=True):
        for name, scores in methods.items():
            panel.plot(*roc_curve(is_adequate, scores)[:2], label=name)
        panel.plot([0, 1], [0, 1], color=_GREY, linestyle=":", label="the commoner class")
        panel.set(title=title, xlabel="Inadequate scans accepted", ylabel="Adequate scans accepted")
    panels[-1].legend(frameon=False, fontsize=8, loc="lower right")
    return _picture(figure)


def training_curves(curves: Mapping[str, pd.DataFrame]) -> Image.Image:
    figure, panels = _panels(len(curves), height=2.4)
    for panel, (name, curve) in zip(panels, curves.items(), strict=True):
        validated = curve.dropna()
        panel.plot(curve["epoch"], curve["loss"], color=_INK, label="training loss")
        panel.plot(
            validated["epoch"],
            validated["validation_error"],
            ".-",
            color="#d1603d",
            label="validation error",
        )
        panel.set(title=name, xlabel="Epoch", yscale="log")
    panels[0].legend(frameon=False, fontsize=8)
    return _picture(figure)
