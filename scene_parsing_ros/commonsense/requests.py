"""Refining anyone's cuboids and planes: what the `~/refine` service does, without ROS."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from scene_parsing_ros.commonsense.evidence import Evidence
from scene_parsing_ros.commonsense.refiner import PAPER_ITERATIONS, Refinement, Refiner
from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Array, Cuboid, Plane
from scene_parsing_ros.geometry.labels import FLOOR_LABELS

MAX_CUBOIDS = 500
MAX_PLANES = 100
MAX_CORNERS = 1000
MAX_ITERATIONS = 200_000
SIZES = (1e-3, 1e3)  # metres
MAX_COORDINATE = 1e8  # metres; UTM coordinates fit
POSITION_STDS = (1e-3, 10.0)  # a known one is brought into this range


@dataclass(frozen=True, eq=False)
class Answer:
    """`refined` has the caller's ids, scores and order."""

    refined: Refinement
    stability_before: float
    stability_after: float
    displacements: tuple[float, ...]


def check_counts(cuboids: int, planes: int, iterations: int) -> None:
    counts = {
        "cuboids": (cuboids, MAX_CUBOIDS),
        "planes": (planes, MAX_PLANES),
        "iterations": (iterations, MAX_ITERATIONS),
    }
    for field, (count, limit) in counts.items():
        if not 0 <= count <= limit:
            raise SceneParsingError(f"{field}: {count} is past the limit. Give at most {limit}.")


def answer_request(
    refiner: Refiner, cuboids: Sequence[Cuboid], planes: Sequence[Plane], iterations: int = 0, *, own: bool = False
) -> Answer:
    """Ids may be missing or repeated, and every cuboid counts whatever its score, unless it is the parser's `own`."""
    check_counts(len(cuboids), len(planes), iterations)
    _check_values(cuboids, planes)
    if not cuboids:
        return Answer(Refinement((), tuple(planes)), 1.0, 1.0, ())
    if not any(plane.label in FLOOR_LABELS for plane in planes):
        raise SceneParsingError("planes has none labelled floor or ground. Add one: gravity comes from it.")

    callers = {str(number): id_ for number, id_ in enumerate([c.id for c in cuboids] + [p.id for p in planes])}
    numbered = [
        replace(c, id=str(n), score=c.score if own else 1.0, position_std=c.position_std and _usable(c.position_std))
        for n, c in enumerate(cuboids)
    ]
    numbered_planes = [replace(plane, id=str(n), score=1.0) for n, plane in enumerate(planes, start=len(cuboids))]
    evidence = Evidence(unseen_walls=own)
    before = refiner.judge(numbered, numbered_planes, evidence)
    after = refiner.refine(numbered, numbered_planes, evidence, iterations or PAPER_ITERATIONS)

    restored = tuple(
        replace(new, id=old.id, score=old.score, position_std=old.position_std, support=callers.get(new.support, ""))
        for new, old in zip(after.cuboids, cuboids, strict=True)
    )
    relations = tuple(replace(found, ids=tuple(callers[id_] for id_ in found.ids)) for found in after.relations)
    moved = tuple(float(np.linalg.norm(new.center - old.center)) for new, old in zip(restored, cuboids, strict=True))
    return Answer(Refinement(restored, tuple(planes), relations), before.stability, after.stability, moved)


def _usable(position_std: float) -> float:
    return float(np.clip(position_std, *POSITION_STDS))


def _check_values(cuboids: Sequence[Cuboid], planes: Sequence[Plane]) -> None:
    def check(field: str, values: Array | float, low: float = -MAX_COORDINATE, high: float = MAX_COORDINATE) -> None:
        wrong = [value for value in np.ravel(values) if not low <= value <= high]
        if wrong:
            raise SceneParsingError(f"{field} holds {wrong[0]:g}. It must be a number from {low:g} to {high:g}.")

    for index, cuboid in enumerate(cuboids):
        check(f"cuboids[{index}].pose.position", cuboid.center)
        check(f"cuboids[{index}].pose.orientation", cuboid.rotation)
        check(f"cuboids[{index}].size", cuboid.size, *SIZES)
        check(f"cuboids[{index}].score", cuboid.score)
        check(f"cuboids[{index}].position_std", cuboid.position_std, 0)
    for index, plane in enumerate(planes):
        if len(plane.polygon) > MAX_CORNERS:
            raise SceneParsingError(
                f"planes[{index}].polygon has {len(plane.polygon)} points. Give at most {MAX_CORNERS}."
            )
        check(f"planes[{index}].plane", np.append(plane.normal, plane.offset))
        check(f"planes[{index}].polygon", plane.polygon)
        if (
            cuboids
            and plane.label in FLOOR_LABELS
            and all(plane.distance(c.center) < -0.9 * c.reach(plane.normal) for c in cuboids)
        ):
            raise SceneParsingError(
                f"planes[{index}].plane has every cuboid beneath it. A floor's normal must point up, into free space."
            )
