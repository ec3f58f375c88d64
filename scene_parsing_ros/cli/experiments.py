"""`scene-parsing experiments`."""

from pathlib import Path
from typing import Annotated

import typer

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.experiments.plan import RUNS, Size, Study
from scene_parsing_ros.settings import Device


def experiments(
    folder: Annotated[Path, typer.Argument(help="For the rendered rooms, the results and the report.")],
    real: Annotated[
        tuple[Path, Path] | None,
        typer.Option(metavar="TRAIN.json TEST.json", help="Photographs to transfer to, and others to score on."),
    ] = None,
    only: Annotated[Study | None, typer.Option(help="One study in place of all three.")] = None,
    length: Annotated[float, typer.Option(min=0.001, help="A factor on every number of steps.")] = 1.0,
    device: Device = "auto",
) -> None:
    """Rerun the experiments of Du et al. Running it again continues an interrupted run."""
    runs = [run for run in RUNS if only in (None, run.study)]
    if real is None and any(run.study == "transfer" for run in runs):
        raise SceneParsingError("The transfer study needs photographs. Give --real, or choose another with --only.")
    try:
        from scene_parsing_ros.experiments.report import write_report
        from scene_parsing_ros.experiments.running import Experiments
    except ModuleNotFoundError as error:
        raise SceneParsingError(f"This needs {error.name}. Install the package with its `train` extra.") from error
    from scene_parsing_ros.io.omni3d import Dataset
    from scene_parsing_ros.models.devices import choose_device

    datasets = real and (Dataset(real[0]), Dataset(real[1]))
    if datasets and not any(map(datasets[1].objects, range(len(datasets[1])))):
        raise SceneParsingError(f"{datasets[1].path} has no cuboids to score on. Give the dataset with cuboids second.")
    planned = Experiments(folder, Size().longer(length), datasets, choose_device(device))
    planned.perform(runs)
    print(write_report(planned.results(), folder))
    print(f"Wrote {folder / 'report.md'} and {folder / 'plots.png'}")
