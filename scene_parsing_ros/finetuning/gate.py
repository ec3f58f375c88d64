"""Whether finetuned weights may replace those in use."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from scene_parsing_ros.geometry import CONFIDENT, Cuboid, Scene, iou

MIN_STABILITY_GAIN = 0.02
MIN_SHARE_FOUND = 0.9
MIN_VOLUME_RATIO = 0.88  # 4% a side
MAX_ACCURACY_LOSS = 1.5
SAME_OBJECT = 0.05  # IoU; low, so that a box that has shrunk a lot still counts


@dataclass(frozen=True)
class Trial:
    """Some weights' raw scenes of the kept-back frames, and their accuracy on labelled frames, in points."""

    scenes: Sequence[Scene]
    accuracy: float

    @property
    def cuboids(self) -> list[list[Cuboid]]:
        return [[cuboid for cuboid in scene.cuboids if cuboid.score >= CONFIDENT] for scene in self.scenes]

    @property
    def count(self) -> int:
        return sum(map(len, self.cuboids))

    @property
    def stability(self) -> float:
        return sum(cuboid.stable for cuboids in self.cuboids for cuboid in cuboids) / max(self.count, 1)


@dataclass(frozen=True)
class Verdict:
    accepted: bool
    message: str


def judge(original: Trial, current: Trial, candidate: Trial) -> Verdict:
    """Stability must beat the current weights'. The guards go by the original ones, so that losses cannot add up."""
    volume = _volume_ratio(original, candidate)
    faults = {
        "stability did not rise enough": candidate.stability < current.stability + MIN_STABILITY_GAIN,
        "detections were dropped": candidate.count < MIN_SHARE_FOUND * original.count,
        "boxes shrank": volume < MIN_VOLUME_RATIO,
        "accuracy fell": candidate.accuracy < original.accuracy - MAX_ACCURACY_LOSS,
    }
    figures = (
        f"On {len(candidate.scenes)} kept-back frames, raw stability went from {current.stability:.3f} to "
        f"{candidate.stability:.3f}, cuboids from {original.count} to {candidate.count}, and their volume to "
        f"{volume:.0%}. Accuracy on labelled frames went from {original.accuracy:.1f} to {candidate.accuracy:.1f}."
    )
    reasons = ", and ".join(reason for reason, found in faults.items() if found)
    return Verdict(False, f"Rejected: {reasons}. {figures}") if reasons else Verdict(True, f"Accepted. {figures}")


def _volume_ratio(before: Trial, after: Trial) -> float:
    """The geometric mean, over the objects that both find."""
    ratios = []
    for old_cuboids, new_cuboids in zip(before.cuboids, after.cuboids, strict=True):
        for old in old_cuboids:
            overlaps = [iou(old, new) * (new.label == old.label) for new in new_cuboids]
            if overlaps and max(overlaps) > SAME_OBJECT:
                ratios.append(new_cuboids[int(np.argmax(overlaps))].volume / old.volume)
    return float(np.exp(np.mean(np.log(ratios)))) if ratios else 0.0
