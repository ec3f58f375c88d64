"""Bullet's verdicts with an early exit, beside the paper's full 50 seconds."""

import time

import numpy as np
import typer
from clutter import cluttered_room
from measuring import hardware

from scene_parsing_ros.commonsense.evidence import Evidence
from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.physics.stability import DEFAULT_PROTOCOL, PAPER_PROTOCOL, simulate
from scene_parsing_ros.physics.world import World


def main(scenes: int = 500) -> None:
    """Solid boxes, 1 to 12 a scene. A quarter of the scenes are refined first; the rest have errors of 1 to 15 cm."""
    knowledge, world = load_knowledge(), World()
    refiner = Refiner(knowledge)
    seconds = {DEFAULT_PROTOCOL: 0.0, PAPER_PROTOCOL: 0.0}
    verdicts: dict[object, list[bool]] = {protocol: [] for protocol in seconds}
    for seed in range(scenes):
        cuboids, planes = cluttered_room(1 + seed // 4 % 12, seed, knowledge, (0.01, 0.05, 0.15, 0.08)[seed % 4])
        if seed % 4 == 3:
            cuboids = list(refiner.refine(cuboids, planes, Evidence(), 0).cuboids)
        for protocol in seconds:
            start = time.process_time()
            verdicts[protocol] += simulate(world, cuboids, planes, protocol=protocol)
            seconds[protocol] += time.process_time() - start
    early, full = np.array(list(verdicts.values()))
    print(hardware())
    print(f"{scenes} scenes, {len(full)} cuboids, {full.mean():.0%} stable; {(early == full).mean():.2%} agree")
    quick, slow = (1000 * total / scenes for total in seconds.values())
    print(f"{quick:.1f} ms a scene against {slow:.0f} ms: {slow / quick:.0f} times as fast")


if __name__ == "__main__":
    typer.run(main)
