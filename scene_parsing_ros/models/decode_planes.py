"""The layout LSTM's planes, fitted to their cells and given polygons."""

from dataclasses import replace

import numpy as np

from scene_parsing_ros.geometry import Array, Plane, unit
from scene_parsing_ros.geometry.outlines import level_hull
from scene_parsing_ros.geometry.walls import find_walls, fit_wall, misfit
from scene_parsing_ros.models.cells import CELL_MARGIN, MIN_CELLS, Cells
from scene_parsing_ros.models.heads import Prediction
from scene_parsing_ros.models.layout import FIRST_WALL, MAX_WALLS
from scene_parsing_ros.models.surfaces import CEILING, FLOOR, WALL
from scene_parsing_ros.models.wall_extents import outline_walls

MIN_WALL_EXISTENCE = 0.25
MIN_LIKELIHOOD = 0.45
MIN_FACADE_LIKELIHOOD = 0.8  # dense foliage is often half taken for one
LOOSE_FIT = 2.5  # how many tolerances from the LSTM's wall its first cells may be
LOWEST_CAMERA = 0.03
NEAR_FLOOR = np.array([[0, -0.5, 0], [0, 0.5, 0], [1, -0.5, 0], [1, 0.5, 0]])
UP = np.array([0.0, 0.0, 1.0])
STEP_IDS = ("floor", "ceiling", *(f"wall_{number}" for number in range(MAX_WALLS)))


def decode_planes(prediction: Prediction, camera_from_level: Array, camera_height: float | None) -> list[Plane]:
    """In the level frame: the floor, the ceiling if it is seen, then the walls from left to right."""
    geometry, layout = prediction.geometry, prediction.layout
    points, normals, measured, kinds = (
        tensor[0].flatten(0, 1).cpu().numpy()
        for tensor in (geometry.points, geometry.normals, geometry.measured, geometry.kinds)
    )
    cells = Cells(points @ camera_from_level, normals @ camera_from_level, measured)
    existence, offsets = layout.existence_logits[0].sigmoid().tolist(), layout.offsets[0].tolist()
    on_floor, on_ceiling, on_wall = (kinds[:, kind] > MIN_LIKELIHOOD for kind in (FLOOR, CEILING, WALL))
    on_wall &= kinds[:, WALL] > MIN_FACADE_LIKELIHOOD * geometry.outdoors

    height = camera_height or _fitted_offset(offsets[0], -cells[on_floor].best.points[:, 2])
    shifts = {id_: layout.shifts[0, step].item() for id_, step in movable_steps(prediction, camera_height).items()}
    levels = [(Plane("floor", UP, max(height + shifts.get("floor", 0), LOWEST_CAMERA), id="floor"), cells[on_floor])]
    if on_ceiling.sum() >= MIN_CELLS:
        offset = _fitted_offset(offsets[1], cells[on_ceiling].best.points[:, 2])
        levels.append((Plane("ceiling", -UP, offset, id="ceiling", score=existence[1]), cells[on_ceiling]))

    steps = [step for step in range(FIRST_WALL, len(existence)) if existence[step] > MIN_WALL_EXISTENCE]
    claims = layout.cell_logits[0, steps].flatten(1).cpu().numpy()[:, on_wall]
    level_normals = unit(layout.normals[0].cpu().numpy() @ camera_from_level * (1, 1, 0))
    seeds = [
        Plane("wall", level_normals[step], offsets[step], id=STEP_IDS[step], score=existence[step]) for step in steps
    ]
    walls = [wall.set_back(shifts.get(wall.id, 0.0)) for wall in _fitted_walls(seeds, claims, cells[on_wall])]
    walls = outline_walls(walls, [plane for plane, _ in levels], cells[on_wall], cells[on_floor | on_ceiling])

    feet = np.concatenate([NEAR_FLOOR, *(wall.polygon for wall in walls)])
    outlined = [
        level_hull(plane, np.concatenate([feet, own.seen_on(plane) * (1 + CELL_MARGIN)])) for plane, own in levels
    ]
    return outlined + walls


def movable_steps(prediction: Prediction, camera_height: float | None) -> dict[str, int]:
    """By id, the planes that the LSTM may shift after they are fitted: those that nothing has measured."""
    if prediction.geometry.measured.any():
        return {}
    return {id_: step for step, id_ in enumerate(STEP_IDS) if step >= FIRST_WALL or (step == 0 and not camera_height)}


def _fitted_offset(predicted: float, distances: Array) -> float:
    """The cells' median distance, trusted more the more cells there are."""
    trust = len(distances) / (len(distances) + MIN_CELLS)
    return max(predicted + trust * (float(np.median(distances)) - predicted) if trust else predicted, LOWEST_CAMERA)


def _misfits(cells: Cells, walls: list[Plane]) -> Array:
    normals, offsets = np.array([wall.normal for wall in walls]), np.array([wall.offset for wall in walls])
    return misfit(cells.points, cells.normals, normals, offsets)


def _fitted_walls(seeds: list[Plane], claims: Array, cells: Cells) -> list[Plane]:
    """Each step's wall moves to the cells that lie on it. Cells that none explains may make further walls."""
    free, walls = np.ones(len(cells), bool), []
    owner = claims.argmax(0) if seeds else np.zeros(len(cells), int)
    for index in np.argsort(-np.bincount(owner, minlength=len(seeds))[: len(seeds)]):
        wall, reach = seeds[index], LOOSE_FIT
        for pool in (free & (owner == index), free, free):
            inliers = pool & (_misfits(cells, [wall])[:, 0] < reach)
            if inliers.sum() < MIN_CELLS:
                break
            own = cells[inliers].best
            wall, reach = fit_wall(own.points, own.normals), 1.0
        else:
            walls.append(replace(wall, id=seeds[index].id, score=seeds[index].score))
            free &= _misfits(cells, [wall])[:, 0] > 1.5
    rest = cells[free]
    further = find_walls(rest.points, rest.normals, MIN_CELLS, MAX_WALLS + 1 - len(walls))
    numbered = enumerate(further, start=MAX_WALLS)
    return walls + [replace(wall, id=f"wall_{number}", score=MIN_WALL_EXISTENCE) for number, (wall, _) in numbered]
