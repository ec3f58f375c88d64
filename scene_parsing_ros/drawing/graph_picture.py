"""A parse graph as a tree from left to right. Groups are gathered by relation, and terminals by type and label."""

from collections import Counter
from typing import Any

import numpy as np

from scene_parsing_ros.drawing.colours import colour_of
from scene_parsing_ros.drawing.strokes import caption, stroke
from scene_parsing_ros.drawing.top_down import INK, PAPER
from scene_parsing_ros.geometry import Array, Pixels

WIDTH, ROW = 960, 24
GROUP_LEFT, GROUP_RIGHT, TERMINAL_LEFT = 300, 540, 760


def draw_graph(graph: dict[str, Any]) -> Pixels:
    """From what `parse_graph` gives."""
    names = {node["id"]: f"{node['type']}: {node['label']}" for node in graph["terminals"]}
    groups, terminals = Counter(group["relation"] for group in graph["groups"]), Counter(sorted(names.values()))
    height = ROW * (max(len(groups), len(terminals)) + 2)
    picture = np.full((height, WIDTH, 3), PAPER, np.uint8)

    def rows(counts: Counter[str]) -> dict[str, Array]:
        return {name: np.array([0, height * (row + 1) / (len(counts) + 1)]) for row, name in enumerate(counts)}

    of_group, of_terminal, root = rows(groups), rows(terminals), np.array([GROUP_LEFT - 110, height / 2])
    for relation, name in sorted({(g["relation"], names[id_]) for g in graph["groups"] for id_ in g["members"]}):
        path = [
            root,
            *(of_group[relation] + (x, 0) for x in (GROUP_LEFT, GROUP_RIGHT)),
            of_terminal[name] + (TERMINAL_LEFT, 0),
        ]
        stroke(picture, np.array(path), colour_of(relation), 1)
    for counts, places, left in ((groups, of_group, GROUP_LEFT), (terminals, of_terminal, TERMINAL_LEFT)):
        for name, count in counts.items():
            caption(picture, f"{name} ({count})", places[name] + (left, 4), colour_of(name))
    camera = graph["camera"]
    caption(picture, f"camera: f {camera['focal_length']:.0f}, {camera['height']:.2f} m up", root - (185, -4), INK)
    return picture
