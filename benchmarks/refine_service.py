"""The refine service through DDS: its time at three sizes, and its memory over many calls."""

from statistics import mean, median
from typing import Any

import typer
from clutter import cluttered_room
from measuring import hardware, memory_mb, milliseconds, papers_detector
from std_msgs.msg import Header

from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.messaging.messages import cuboid_array, plane_array
from scene_parsing_ros.ros.driver import running_node
from scene_parsing_ros.ros.messages import KIT


def main(scenes: int = 6, calls: int = 10_000) -> None:
    knowledge, detector = load_knowledge(), papers_detector()

    def request(count: int, seed: int) -> dict[str, Any]:
        cuboids, planes = cluttered_room(count, seed, knowledge)
        return {"cuboids": cuboid_array(KIT, Header(), cuboids, 0, ""), "planes": plane_array(KIT, Header(), planes)}

    print(f"{hardware()}\nthe paper's detector: {median(milliseconds(detector) for _ in range(5)):.0f} ms")
    with running_node(["device:=cpu"]) as node:
        node.refine()
        for count in (20, 200, 500):
            responses: list[Any] = []
            times = [
                milliseconds(lambda fields, keep: keep(node.refine(**fields)), request(count, seed), responses.append)
                for seed in range(scenes)
            ]
            before, after = mean(r.stability_before for r in responses), mean(r.stability_after for r in responses)
            print(f"{count} cuboids: {mean(times):.0f} ms, stability {before:.2f} to {after:.3f}")
        small = [request(5, seed) for seed in range(50)]
        for call in range(1, calls + 1):
            node.refine(**small[call % len(small)], iterations=10)
            if call in (calls // 10, calls):
                print(f"after {call} calls of 5 cuboids: {memory_mb(node.process.pid, 'VmRSS'):.1f} MB")


if __name__ == "__main__":
    typer.run(main)
