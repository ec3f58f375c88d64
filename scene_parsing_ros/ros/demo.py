"""`make demo`: the sample frames through the real node."""

import sys
from pathlib import Path

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.geometry.plane import floor_of
from scene_parsing_ros.ros.driver import Driver, running_node
from scene_parsing_ros.ros.messages import cuboids_of, planes_of
from scene_parsing_ros.samples import show_samples


def scene_from_node(driver: Driver, frame: Frame) -> Scene:
    answers = driver.parse(frame)
    cuboids, planes = tuple(cuboids_of(answers["cuboids"])), tuple(planes_of(answers["planes"]))
    up, stability = floor_of(planes).normal, answers["cuboids"].stability
    return Scene(frame.camera, up, cuboids, planes, stability, source=frame.source)


if __name__ == "__main__":
    print("Starting the scene_parser node")
    try:
        with running_node() as node:
            show_samples(lambda frame: scene_from_node(node, frame), Path("demo_output"))
    except SceneParsingError as error:
        sys.exit(f"error: {error}")
