"""The report's plots."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from PIL import Image
from sklearn.metrics import roc_curve

from coxa.core.arrays import Floats, Mask
from coxa.evaluation.results import Agreement, Number
from coxa.report.figures import ACCENT, GREY, INK, new_panels, picture_of


def box_plots(scores: Mapping[str, pd.DataFrame], labels: Mapping[str, str]) -> Image.Image:
    """Plot each metric of `labels` for each method."""
    figure, panels = new_panels(len(labels), height=1.0 + 0.33 * len(scores))
    for index, (panel, (metric, label)) in enumerate(zip(panels, labels.items(), strict=True)):
        samples = [
            rows.reindex(columns=[metric])[metric].dropna().astype(float)
            for rows in scores.values()
        ]
        names = list(scores) if index % 3 == 0 else [""] * len(scores)
        style: dict[str, Any] = {"medianprops": {"color": INK}, "flierprops": {"markersize": 3}}
        panel.boxplot(samples, tick_labels=names, orientation="horizontal", widths=0.6, **style)
        panel.invert_yaxis()
        panel.set_xlabel(label)
    return picture_of(figure)


def bland_altman_plots(retests: Mapping[str, Agreement], across: str, up: str) -> Image.Image:
    figure, panels = new_panels(len(retests), columns=4)
    for panel, (label, retest) in zip(panels, retests.items(), strict=True):
        first, second = np.transpose(retest.pairs)
        panel.scatter((first + second) / 2, second - first, s=14, color=INK)
        panel.axhline(retest.bias or 0, color=GREY)
        for limit in retest.limits_of_agreement or ():
            panel.axhline(limit or 0, color=GREY, linestyle="--")
        panel.set(title=label, xlabel=across, ylabel=up)
    return picture_of(figure)


def truth_plots(agreed: Mapping[str, Agreement]) -> Image.Image:
    figure, panels = new_panels(len(agreed), height=3.3, columns=4)
    for panel, (label, found) in zip(panels, agreed.items(), strict=True):
        truth, measured = np.transpose(found.pairs)
        panel.axline((truth.mean(), truth.mean()), slope=1, color=GREY, linewidth=1)
        panel.scatter(truth, measured, s=10, color=INK)
        panel.set(title=label, xlabel="Reference", ylabel="Measured")
    return picture_of(figure)


def reliability_plot(curves: Mapping[str, list[tuple[float, Number]]]) -> Image.Image:
    """Plot, for each measure, the share that is covered against the share that was promised."""
    figure, (panel,) = new_panels(1, height=4.2)
    figure.set_figwidth(5)
    panel.plot([0.45, 1], [0.45, 1], color=GREY, linestyle=":")
    for label, points in curves.items():
        panel.plot(*np.array(points, float).T, ".-", label=label)
    panel.set(xlabel="Promised coverage", ylabel="Coverage on the test scans")
    panel.legend(frameon=False, fontsize=8)
    return picture_of(figure)


def roc_plots(subsets: Mapping[str, tuple[Mask, Mapping[str, Floats]]]) -> Image.Image:
    """Plot, for each subset's (is adequate, {method: scores}), a curve for each method."""
    figure, panels = new_panels(len(subsets), height=4.2)
    figure.set_figwidth(9)
    for panel, (title, (is_adequate, methods)) in zip(panels, subsets.items(), strict=True):
        for name, scores in methods.items():
            panel.plot(*roc_curve(is_adequate, scores)[:2], label=name)
        panel.plot([0, 1], [0, 1], color=GREY, linestyle=":", label="the commoner class")
        panel.set(title=title, xlabel="Inadequate scans accepted", ylabel="Adequate scans accepted")
    panels[-1].legend(frameon=False, fontsize=8, loc="lower right")
    return picture_of(figure)


def training_curves(curves: Mapping[str, pd.DataFrame]) -> Image.Image:
    figure, panels = new_panels(len(curves), height=2.4)
    for panel, (name, curve) in zip(panels, curves.items(), strict=True):
        validated = curve.dropna()
        panel.plot(curve["epoch"], curve["loss"], color=INK, label="training loss")
        panel.plot(
            validated["epoch"],
            validated["validation_error"],
            ".-",
            color=ACCENT,
            label="validation error",
        )
        panel.set(title=name, xlabel="Epoch", yscale="log")
    panels[0].legend(frameon=False, fontsize=8)
    return picture_of(figure)
