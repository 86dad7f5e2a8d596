"""The plot of a tuning search. It stands alone, so that editing another plot retunes nothing."""

from collections.abc import Sequence
from typing import Any

from PIL import Image

from coxa.evaluation.trials import Trial, best_trial, searched_settings
from coxa.report.figures import ACCENT, GREY, INK, new_panels, picture_of
from coxa.settings.method import LogRange, Method

_STYLES: dict[str, dict[str, Any]] = {
    "pruned, at its last error": {"color": GREY, "marker": "x"},
    "finished": {"color": INK},
    "best": {"color": ACCENT, "marker": "*", "s": 140},
}


def search_plot(method: Method, trials: Sequence[Trial]) -> Image.Image:
    """Plot each trial's cross-validated error against each searched setting."""
    best = best_trial(list(trials))
    pruned, finished, _ = _STYLES
    kinds = ["best" if own is best else pruned if own["is_pruned"] else finished for own in trials]
    figure, panels = new_panels(len(method.tuning.search))
    for panel, (name, space) in zip(panels, method.tuning.search.items(), strict=True):
        as_drawn = float if isinstance(space, LogRange) else str
        for kind, style in _STYLES.items():
            chosen = [own for own, its in zip(trials, kinds, strict=True) if its == kind]
            if chosen := [own for own in chosen if own["error"] is not None]:
                values = [as_drawn(searched_settings(method, own)[name]) for own in chosen]
                panel.scatter(values, [own["error"] for own in chosen], label=kind, **style)
        panel.set(xlabel=name, ylabel="Cross-validated error")
        panel.margins(0.15)
        if isinstance(space, LogRange):
            panel.set(xscale="log", xlim=(space.low / 1.15, space.high * 1.15))
            panel.minorticks_off()
            ticks = [space.low, (space.low * space.high) ** 0.5, space.high]
            panel.set_xticks(ticks, [f"{tick:.2g}" for tick in ticks])
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=3,
        frameon=False,
        fontsize=8,
    )
    return picture_of(figure)
