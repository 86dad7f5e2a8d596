"""The plot of a tuning search. It stands alone, so that editing another plot retunes nothing."""

from collections import defaultdict
from typing import Any

from PIL import Image

from coxa.evaluation.trials import Trial, best_trial, excess_error, searched_settings
from coxa.report.figures import ACCENT, GREY, INK, new_panels, picture_of
from coxa.settings.method import LogRange, Method

_STYLES: dict[str, dict[str, Any]] = {
    "screened out": {"color": GREY, "marker": "^"},  # before any fold, and so drawn at the top
    "pruned: no clear lead": {"color": GREY, "marker": "x"},
    "finished": {"color": INK},
    "best": {"color": ACCENT, "marker": "*", "s": 140},
}


def search_plot(method: Method, trials: list[Trial]) -> Image.Image:
    """Plot each trial against each searched setting, and against the best on its own folds."""
    best = best_trial(trials)
    excesses = [excess_error(trial, best) for trial in trials]
    top = 1.2 * max(filter(None, excesses), default=0) or 1
    points = defaultdict(list)
    for trial, excess in zip(trials, excesses, strict=True):
        kind = (
            "best"
            if trial is best
            else "pruned: no clear lead"
            if trial["is_pruned"]
            else "finished"
        )
        settings = searched_settings(method, trial)
        if excess is None:
            points["screened out"].append((settings, abs(top)))
        else:
            points[kind].append((settings, excess))
    figure, panels = new_panels(len(method.tuning.search))
    for panel, (name, space) in zip(panels, method.tuning.search.items(), strict=True):
        as_drawn = float if isinstance(space, LogRange) else str
        for kind, own in points.items():
            values, heights = zip(*((as_drawn(each[name]), at) for each, at in own), strict=True)
            panel.scatter(values, heights, label=kind, **_STYLES[kind])
        panel.set(xlabel=name, ylabel="Error over the best's,\non the same folds")
        panel.margins(0.15)
        if isinstance(space, LogRange):
            panel.set(xscale="log", xlim=(space.low / 1.15, space.high * 1.15))
            panel.minorticks_off()
            ticks = [space.low, (space.low * space.high) ** 0.5, space.high]
            panel.set_xticks(ticks, [f"{tick:.2g}" for tick in ticks])
    figure.legend(
        *panels[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=2,
        frameon=False,
        fontsize=8,
    )
    return picture_of(figure)
