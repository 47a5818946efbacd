"""Write a comparison as a portable page, a table and a record."""

from dataclasses import asdict
from typing import Any

import cv2
import numpy as np

from crispen.batch.survey import overlapped
from crispen.evaluate.comparison import Case, Comparison, picture_file
from crispen.evaluate.metrics import METRICS
from crispen.evaluate.summary import summarise, worst_first
from crispen.images.view import encoded, view_file
from crispen.reports import as_csv, data_url, render, write_file

CROP = 320
MOST_CROPS = 160  # about 20 MB


def _disputed(results: list[np.ndarray], scale: int) -> tuple[int, int]:
    """The top and left, in input pixels, of the crop in which the results differ most."""
    spread = np.std([result[::scale, ::scale, 1] for result in results], 0, dtype=np.float32)
    height, width = (min(CROP // scale, length) for length in spread.shape)
    sums = cv2.boxFilter(spread, -1, (width, height), anchor=(0, 0))[
        : len(spread) - height + 1, : spread.shape[1] - width + 1
    ]
    return divmod(int(sums.argmax()), sums.shape[1])


def _crops(comparison: Comparison, case: Case) -> dict[str, Any]:
    given, truth = (picture_file(comparison.folder, case, which) for which in ("input", "truth"))
    large = [(model, view_file(comparison.result(case, model))) for model in comparison.models]
    large += [("Truth", view_file(truth))] if truth.is_file() else []
    scale, side = comparison.scale, CROP // comparison.scale
    top, left = _disputed([pixels for _, pixels in large], scale)
    crops = [("Input", view_file(given)[top : top + side, left : left + side])]
    crops += [(label, pixels[top * scale :, left * scale :][: side * scale, : side * scale]) for label, pixels in large]
    return {
        "size": crops[-1][1].shape[1::-1],
        "pictures": [{"label": label, "src": data_url(encoded(crop))} for label, crop in crops],
    }


def write_report(comparison: Comparison) -> None:
    models, sources = comparison.models, comparison.sources()
    overall, tables = (
        summarise(comparison.cases, models),
        {name: summarise(cases, models) for name, cases in sources.items()},
    )
    ranked_by, cases = worst_first(comparison.cases)
    shown = cases[: max(1, MOST_CROPS // (len(models) + 1))]
    summary = [
        {"source": source, "model": model, "metric": metric} | asdict(mean)
        for source, table in ((None, overall), *tables.items())
        for metric, means in table.items()
        for model, mean in means.items()
    ]
    metrics = [name for name in METRICS if any(name in one for case in cases for one in case.scores.values())]
    rows = [
        [case.name, case.source, model, *map(case.scores[model].get, metrics)] for case in cases for model in models
    ]
    page = render(
        "comparison.html",
        comparison=comparison,
        metrics=METRICS,
        overall=overall,
        tables=tables,
        counts={name: len(members) for name, members in sources.items()},
        ranked_by=ranked_by,
        cases=cases,
        crops=list(overlapped(lambda case: _crops(comparison, case), shown)),
    )
    write_file(comparison.folder / "report.html", page)
    write_file(comparison.folder / "scores.csv", as_csv([["image", "source", "model", *metrics], *rows]))
    write_file(comparison.folder / "summary.csv", as_csv([list(summary[0]), *(list(row.values()) for row in summary)]))
    comparison.save(summary)
