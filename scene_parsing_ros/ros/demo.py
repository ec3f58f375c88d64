"""`make demo`: the sample frames and a rendered walk through the real node, then a report on that walk."""

import subprocess
import sys
import tempfile
from pathlib import Path

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import Frame, Scene
from scene_parsing_ros.geometry.plane import floor_of
from scene_parsing_ros.messaging.reading import cuboids_of, planes_of
from scene_parsing_ros.ros.driver import Driver, running_node
from scene_parsing_ros.samples import show_samples

OUTPUT = Path("demo_output")
WALK = ("--bag", "--split=test", "--seed=1", "--frames=40")


def scene_from_node(driver: Driver, frame: Frame) -> Scene:
    answers = driver.parse(frame)
    cuboids, planes = tuple(cuboids_of(answers["cuboids"])), tuple(planes_of(answers["planes"]))
    up, stability = floor_of(planes).normal, answers["cuboids"].stability
    return Scene(frame.camera, up, cuboids, planes, stability, source=frame.source)


def replay(driver: Driver, bag: Path) -> None:
    driver.listen("tracks")
    driver.node.destroy_publisher(driver.images)
    driver.node.destroy_publisher(driver.infos)
    with subprocess.Popen(
        ["bag_player", bag, "--rate=0.5", "--ros-args", "-r", f"__ns:={driver.node.get_namespace()}"]
    ) as player:
        driver.spin_until(lambda: player.poll() is not None)
    if not driver.received["tracks"]:
        raise SceneParsingError("The node tracked nothing in the walk. See its output.")
    print(f"After {len(driver.received['tracks'])} frames of the walk, the node remembers:")
    for cuboid in cuboids_of(driver.received["tracks"][-1]):
        print(f"  {cuboid.label} {cuboid.id}, at {cuboid.center.round(2).tolist()} in odom")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        walk = Path(scratch, "walk")
        subprocess.run(["scene-parsing", "render", walk, *WALK], check=True)
        print("Starting the scene_parser node", flush=True)
        with running_node() as node:
            show_samples(lambda frame: scene_from_node(node, frame), OUTPUT)
            replay(node, walk / "bag")
        print("\nEvaluating the walk against its true cuboids", flush=True)
        options = ["--truth", str(walk / "dataset.json"), "--report", str(OUTPUT.resolve() / "report.html")]
        subprocess.run(["scene-parsing", "evaluate", str(walk / "bag"), *options], check=True)


if __name__ == "__main__":
    try:
        main()
    except (SceneParsingError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
