"""The report's chapter on adequacy."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from coxa.evaluation.adequacy import SUBSETS
from coxa.evaluation.outcome import Outcome
from coxa.evaluation.reliability import BY_LABELS, NO_FILTER
from coxa.evaluation.results import AdequacyResults, Auc
from coxa.report import paper, plots
from coxa.report.blocks import Chapter, Figure, Table, cell, with_interval
from coxa.subject.card import CRITERIA

_SUBSET_LABELS = {
    "without_maybe": "Without doubtful scans",
    "maybe_as_no": "Doubtful as inadequate",
}
_FILTERS = {NO_FILTER: "none", BY_LABELS: "the labels", CRITERIA: "the geometric criteria"}


def adequacy_chapter(outcome: Outcome) -> Chapter:
    adequacy, filters = outcome.adequacy, outcome.reliability.filters
    chosen, methods = adequacy.chosen, adequacy.methods
    counts = ", ".join(f"{count} {label}" for label, count in adequacy.test_labels.items())
    text = (
        f"The measurer applies {_FILTERS.get(chosen, chosen)}, with the threshold "
        f"{methods[chosen].threshold:.2f}. "
        f"The test scans played no part in either choice. Their labels: {counts or 'none'}."
    )
    chapter = Chapter("Adequacy", text)
    test = outcome.scans[outcome.scans["role"] == "test"]
    subsets = {}
    for name, bad in SUBSETS.items():
        labels = test.loc[test["adequacy"].isin(["yes", *bad]), "adequacy"] == "yes"
        if labels.nunique() == 2:
            scores = {
                key: np.array([found.scores[case] for case in labels.index])
                for key, found in methods.items()
            }
            subsets[_SUBSET_LABELS[name]] = labels.to_numpy(), scores
    if subsets:
        chapter.blocks.extend(
            [_auc_table(adequacy), Figure("ROC curves", plots.roc_plots(subsets))]
        )
    if slices := [
        [name, *found.slices.values()] for name, found in methods.items() if found.slices
    ]:
        rows: list[list[Any]] = [*slices, ["Paserin et al. 2018", 0.93, 0.5]]
        headings = ["Method", "Slices right", "The commoner class"]
        chapter.blocks.append(Table("Single slices", headings, rows, paper_rows=[len(slices)]))

    plain = [name for name in (NO_FILTER, BY_LABELS) if name in filters]
    chapter.blocks.append(
        _filter_table(
            "with no filter and with the labels (table 5.1)", outcome, plain, paper.TABLE_5_1
        )
    )
    chapter.blocks.append(
        _filter_table("after each classifier (table 5.4)", outcome, methods, paper.TABLE_5_4)
    )
    return chapter


def _auc_table(adequacy: AdequacyResults) -> Table:
    def aucs(found: dict[str, Auc]) -> list[str]:
        return [with_interval(found[subset].value, found[subset].ci95, 3) for subset in SUBSETS]

    rows: list[list[Any]] = []
    for name, found in adequacy.methods.items():
        rows.append(
            [
                _FILTERS.get(name, name),
                *aucs(found.auc),
                found.accuracy,
                cell(found.validation_auc, 3),
            ]
        )
        if found.network_auc:
            rows.append([f"{name}, the network alone", *aucs(found.network_auc), None, None])
    rows.append(["the commoner class", "0.500", "0.500", adequacy.commoner_class_accuracy, None])
    published = [
        [f"Thesis: {name}", *values, None, None] for name, values in paper.TABLE_5_3.items()
    ]
    note = (
        "In use, a scan in which no plausible hip is found scores 0 whatever a network says. "
        "Intervals are from a bootstrap over infants."
    )
    headings = ["Method", *_SUBSET_LABELS.values(), "Accuracy", "Validation AUC"]
    return Table(
        "AUC (table 5.3)", headings, rows + published, note, range(len(rows), len(rows + published))
    )


def _filter_table(
    title: str, outcome: Outcome, names: Iterable[str], published: dict[str, Any]
) -> Table:
    filters, rows = outcome.reliability.filters, []
    for name in names:
        retests = [filters[name][measure].retest for measure in paper.MEASURES]
        iccs = [with_interval(retest.icc_a1, retest.icc_a1_ci95, 3) for retest in retests]
        counts = filters[name].scans, filters[name].unmeasured, retests[0].hips
        rows.append([_FILTERS.get(name, name), *counts, *iccs])
    quoted = [
        [f"Thesis: {name}", kept, None, None, *iccs] for name, (kept, *iccs) in published.items()
    ]
    headings = [
        "Filter",
        "Scans kept",
        "Without alpha",
        "Hips",
        *(outcome.measures[name].label for name in paper.MEASURES),
    ]
    return Table(
        f"ICC(A,1) {title}",
        headings,
        rows + quoted,
        paper_rows=range(len(rows), len(rows + quoted)),
    )
