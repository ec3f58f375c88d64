"""The results as Markdown tables and one plot, beside the paper's."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from scene_parsing_ros.experiments.measuring import Figures
from scene_parsing_ros.experiments.plan import FACTORED3D, PRIM_RCNN, Run
from scene_parsing_ros.experiments.training import Arms
from scene_parsing_ros.storage import replacing

Cell = tuple[str, str, float]  # study, system and fraction
Seeds = dict[str, list[Figures]]  # by arm

DIGITS = {"stable": 2, "stable, solid": 2, "pooled@0.1": 1, "pooled@0.3": 1, "pooled@0.5": 1}
DIGITS |= {"average IoU": 3, "normal MSE": 3, "offset MSE": 3, "cuboids": 0}
# Du et al., Tables 1, 3 and 4, arm by arm.
PAPER = {
    ("fractions", PRIM_RCNN): (
        "0.1% of SUNCG: stability 0.27, 0.38, 0.35; AP@0.1 62.9, 62.7, 63.6. 1%: 0.28, 0.42, 0.39; 71.0, 70.4, 72.9. "
        "10%: 0.42, 0.53, 0.55; 79.6, 80.2, 80.5."
    ),
    ("fractions", FACTORED3D): (
        "0.1% of SUNCG: stability 0.23, 0.28, 0.41; average IoU 0.149, 0.164, 0.164. 1%: 0.36, 0.38, 0.54; 0.200, "
        "0.206, 0.208. 10%: 0.31, 0.54, 0.59; 0.256, 0.261, 0.266."
    ),
    ("stacked", PRIM_RCNN): "Factored3D on SceneNet, supervised and +P: stability 0.21, 0.27; AP@0.1 33.7, 34.9.",
    ("transfer", PRIM_RCNN): "SUNCG to SUN RGB-D, supervised and +2D+FT: stability 0.07, 0.22; AP@0.1 19.3, 27.6.",
}
PANELS = ((PRIM_RCNN, "stable"), (PRIM_RCNN, "pooled@0.3"), (FACTORED3D, "stable"), (FACTORED3D, "average IoU"))


def write_report(results: Mapping[Run, Arms], folder: Path) -> str:
    """Writes `report.md` and `plots.png`, and returns the text."""
    cells: dict[Cell, Seeds] = defaultdict(lambda: defaultdict(list))
    for run, arms in results.items():
        for arm, figures in arms.items():
            cells[run.study, run.system, run.fraction][arm].append(figures)
    text = "\n".join(_tables(cells))
    with replacing(folder / "report.md") as scratch:
        scratch.write_text(text, encoding="utf-8")
    with replacing(folder / "plots.png") as scratch:
        _plots(cells).savefig(scratch, dpi=80)
    return text


def _values(seeds: Sequence[Figures], name: str) -> list[float]:
    return [figures[name] for figures in seeds if name in figures]


def _summary(values: Sequence[float], digits: int) -> str:
    spread = f" ± {np.std(values, ddof=1):.{digits}f}" if len(values) > 1 else ""
    return f"{np.mean(values):.{digits}f}{spread}" if values else ""


def _tables(cells: Mapping[Cell, Seeds]) -> Iterator[str]:
    for (study, system), group in itertools.groupby(cells, lambda cell: cell[:2]):
        rows = [(cell[2], arm, seeds) for cell in group for arm, seeds in cells[cell].items()]
        names = [name for name in DIGITS if any(_values(seeds, name) for _, _, seeds in rows)]
        yield f"### {study.capitalize()}: {system}\n"
        yield f"| labelled | arm | {' | '.join(names)} |\n|{'---|' * (len(names) + 2)}"
        for fraction, arm, seeds in rows:
            figures = (_summary(_values(seeds, name), DIGITS[name]) for name in names)
            yield f"| {fraction:.0%} | {arm} | {' | '.join(figures)} |"
        yield f"\nThe paper, with {PAPER[study, system]}\n" if (study, system) in PAPER else ""


def _plots(cells: Mapping[Cell, Seeds]) -> Figure:
    figure = Figure(figsize=(12, 6.5), layout="constrained")
    grid = figure.subplots(2, 3).T.ravel()
    for axes, (system, name) in zip(grid, PANELS, strict=False):
        _plot_fractions(axes, {cell[2]: cells[cell] for cell in cells if cell[:2] == ("fractions", system)}, name)
        axes.set(title=f"{system}, rendered rooms", ylabel=name)
    for axes, name in zip(grid[len(PANELS) :], ("stable", "pooled@0.1"), strict=True):
        for arm, seeds in cells.get(("transfer", PRIM_RCNN, 1.0), {}).items():
            if values := _values(seeds, name):
                axes.bar(arm, np.mean(values), color="lightsteelblue")
                axes.plot([arm] * len(values), values, "k.")
        axes.set(title=f"{PRIM_RCNN}, transfer to photographs", ylabel=name)
    return figure


def _plot_fractions(axes: Axes, by_fraction: Mapping[float, Seeds], name: str) -> None:
    """A line through each arm's means, and a dot for each seed."""
    for arm in next(iter(by_fraction.values()), ()):
        points = {f"{part:.0%}": _values(arms[arm], name) for part, arms in by_fraction.items()}
        points = {part: values for part, values in points.items() if values}
        [line] = axes.plot(list(points), [np.mean(values) for values in points.values()], label=arm)
        for part, values in points.items():
            axes.plot([part] * len(values), values, ".", color=line.get_color())
        axes.legend()
    axes.set(xlabel="frames with labels")
