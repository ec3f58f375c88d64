"""`scene-parsing evaluate`."""

import json
import signal
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from scene_parsing_ros.cli.inputs import lazy_parser, outcomes_of
from scene_parsing_ros.cli.options import Fov, Topic, with_settings
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.settings import Settings
from scene_parsing_ros.storage import cache_folder, check_output, digest, fingerprint, replacing

MIN_SCORE = 0.05  # average precision needs the weak cuboids too


@with_settings(min_score=MIN_SCORE)
def evaluate(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="An Omni3D JSON, a bag, a video or a folder.")],
    truth: Annotated[str | None, typer.Option(help="An Omni3D JSON, a scenes file, or a topic of the bag.")] = None,
    json_file: Annotated[Path | None, typer.Option("--json", help="A file for the results.")] = None,
    report: Annotated[Path | None, typer.Option(help="An HTML file for the report.")] = None,
    compare: Annotated[Path | None, typer.Option(help="An earlier run's --json, to set beside this one.")] = None,
    require: Annotated[list[str] | None, typer.Option(help="Fail unless this holds, as 'mAP@0.25>=40'.")] = None,
    fov: Fov = None,
    topic: Topic = None,
    *,
    settings: Settings,
) -> None:
    """Measure the parser on your own recording or dataset, with truth or without."""
    from scene_parsing_ros.evaluation.figures import differences, shared_frames
    from scene_parsing_ros.evaluation.report import report_of
    from scene_parsing_ros.evaluation.results import FIGURES, broken_limits, limit_of, read_records, results_of
    from scene_parsing_ros.evaluation.run import Evaluator
    from scene_parsing_ros.evaluation.truths import open_truths

    limits, earlier = [limit_of(text) for text in require or ()], read_records(compare) if compare else None
    _check_outputs(json_file, report)
    parser, everything = lazy_parser(settings), settings.model_copy(update={"depth": True, "pose": True})
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with open_truths(source, truth) as truths:
        outcomes = outcomes_of(source, everything, fov, topic, parser)
        run = Evaluator(parser, truths, _journal(source, truth, fov, topic, settings)).run(outcomes)
    if not any(record.samples for record in run.records):
        raise SceneParsingError(run.partial or next(iter(run.skipped), (0, f"{source} holds no images."))[1])
    if truths and not run.with_truth and not run.interrupted:
        raise SceneParsingError(
            f"The truth in {truths.name} matches no frame of {source}. Check its stamps or names, and that TF reaches "
            "its frame."
        )
    changed = settings.model_dump(mode="json", exclude_defaults=True)
    results = results_of(run, {"input": str(source), "truth": truths and truths.name, "settings": changed})
    broken = broken_limits(results, limits)
    if earlier is not None:
        pair = shared_frames(run.records, earlier)
        if pair[0].records:
            results["comparison"] = {
                "other": str(compare),
                "frames": len(pair[0].records),
                "figures": differences(*pair),
            }
        else:
            broken.append(f"{compare} has none of these frames")
    _print(results, list(FIGURES))
    _write(json_file, json.dumps(results), run.interrupted)
    _write(report, report_of(run, results, broken) if report else "", run.interrupted)
    if faults := [*filter(None, [run.partial.removesuffix(".")]), *broken]:
        raise SceneParsingError("; ".join(faults) + ".")


def _check_outputs(json_file: Path | None, report: Path | None) -> None:
    check_output(json_file, ".json", b'{"version":')
    check_output(report, ".html", b"<!doctype html>")
    if json_file and json_file.is_file() and b'"file_path":' in json_file.read_bytes():
        raise SceneParsingError(
            f"{json_file} is a dataset, and is never overwritten. Give another name for the results."
        )


def _journal(source: Path, truth: str | None, fov: float | None, topic: str | None, settings: Settings) -> Path:
    """Its name changes with all that a frame's record depends on."""
    files = [source, truth and Path(truth), settings.weights, settings.commonsense, settings.calibration]
    key = digest(
        truth,
        fov,
        topic,
        settings,
        [fingerprint(file) for file in (*files, Path(__file__).parents[1] / "models") if file],
    )
    return cache_folder("evaluations") / f"{key}.jsonl"


def _print(results: dict[str, Any], names: list[str]) -> None:
    compared = results.get("comparison", {}).get("figures", {})
    for name in ("frames", "missing", *(name for name in names if name in results)):
        row = compared.get(name)
        beside = f"  was {row['other']:.3g}; the change is {row['low']:+.2g} to {row['high']:+.2g}" if row else ""
        print(f"{name:22}{results[name]:>8g}{beside}")
    for row in results["skipped"]:
        print(f"skipped: {row['reason']}", file=sys.stderr)


def _write(path: Path | None, text: str, interrupted: bool) -> None:
    if path is not None:
        path = path.with_suffix(f".partial{path.suffix}") if interrupted else path
        with replacing(path) as scratch:
            scratch.write_text(text, encoding="utf-8", errors="replace")
        print(f"Wrote {path}", file=sys.stderr)
