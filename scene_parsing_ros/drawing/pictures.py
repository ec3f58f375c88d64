"""A scene's pictures on disk."""

import json
from pathlib import Path

from scene_parsing_ros.drawing.grammar_pictures import grammar_pictures
from scene_parsing_ros.drawing.graph_picture import draw_graph
from scene_parsing_ros.drawing.overlay import draw_overlay
from scene_parsing_ros.drawing.top_down import draw_top_down
from scene_parsing_ros.geometry import Pixels, Scene
from scene_parsing_ros.io.images import write_image
from scene_parsing_ros.io.parse_graphs import parse_graph
from scene_parsing_ros.storage import replacing

MAX_STEM = 60


def write_pictures(folder: Path, number: int, image: Pixels, scene: Scene) -> None:
    """The frame's number leads each name, since two inputs may share a stem."""
    stem = f"{number:05}_{Path(scene.source or 'frame').stem[:MAX_STEM]}"
    write_image(folder / f"{stem}_overlay.jpg", draw_overlay(image, scene))
    write_image(folder / f"{stem}_top.png", draw_top_down(scene))
    if scene.regions is not None:
        graph = parse_graph(scene)
        for name, picture in (*grammar_pictures(image, scene), ("graph", draw_graph(graph))):
            write_image(folder / f"{stem}_{name}.png", picture)
        with replacing(folder / f"{stem}_graph.json") as scratch:
            scratch.write_text(json.dumps(graph, allow_nan=False), encoding="utf-8")
