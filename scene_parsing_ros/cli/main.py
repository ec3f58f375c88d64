"""The entry point. Commands import what is heavy only when they run, so that `--help` is quick."""

import sys

import typer

from scene_parsing_ros.cli import demo, doctor, download, evaluate, experiments, export, finetune, parse, render, train
from scene_parsing_ros.errors import SceneParsingError

app = typer.Typer(
    help="Metric, physically stable cuboids and the planes around them, from one camera.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    parse.parse,
    evaluate.evaluate,
    export.export,
    finetune.finetune,
    demo.demo,
    train.train,
    render.render,
    experiments.experiments,
    doctor.doctor,
    download.download,
):
    app.command()(command)


def main() -> None:
    try:
        app(prog_name="scene-parsing")
    except SceneParsingError as error:
        sys.exit(f"error: {error}")
    except OSError as error:
        sys.exit(f"error: {error}. Check the path, its permissions and the free space.")


if __name__ == "__main__":  # for `torchrun -m`
    main()
