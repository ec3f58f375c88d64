"""A scene's parse graph as JSON: the camera at the root, the relations that hold, and the terminals."""

from typing import Any

from scene_parsing_ros.geometry import Scene
from scene_parsing_ros.geometry.plane import floor_of
from scene_parsing_ros.io.scenes import FORMAT_VERSION, numbers

TERMINAL_OF_LABEL = {"person": "human", "car": "vehicle", "bus": "vehicle"}


def parse_graph(scene: Scene) -> dict[str, Any]:
    camera, (x, y, z) = scene.camera, scene.up
    attributes = {
        "focal_length": camera.fx,
        "log_focal_std": scene.log_focal_std,
        "height": floor_of(scene.planes).offset,
    }
    horizon = [x / camera.fx, y / camera.fy, z - x * camera.cx / camera.fx - y * camera.cy / camera.fy]
    terminals = [
        {"id": c.id, "type": TERMINAL_OF_LABEL.get(c.label, "cuboid"), "label": c.label, "location": numbers(c.center)}
        | {"size": numbers(c.size), "direction": numbers(c.rotation[:, 0])}
        for c in scene.cuboids
    ]
    terminals += [
        {"id": p.id, "type": "planar", "label": p.label, "location": numbers(p.polygon.mean(0))}
        | {"direction": numbers(p.normal)}
        for p in scene.planes
    ]
    terminals += [
        {"id": e.id, "type": e.terminal, "label": e.label, "location": numbers(e.point), "extent": numbers(e.extent)}
        | {"direction": numbers(e.direction), "family": e.family}
        for e in scene.elements
        if e.score
    ]
    return {
        "version": FORMAT_VERSION,
        "camera": {name: numbers(value) for name, value in (attributes | {"horizon": horizon}).items()},
        "families": numbers(scene.families),
        "groups": [{"relation": found.name, "members": found.ids} for found in scene.relations if found.holds],
        "terminals": terminals,
    }
