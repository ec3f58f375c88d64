"""A node's finetuned weights on disk. Each change is one rename, so a crash leaves the old state or the new."""

import time
from pathlib import Path

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.models.heads import Heads
from scene_parsing_ros.models.weights import checksum_of, load_heads

NUMBERED = "[0-9]" * 6 + ".safetensors"


class History:
    """The highest number is in use. Weights that were finetuned from another `original` have a folder of their own."""

    def __init__(self, root: Path, original: Path | None) -> None:
        self.original = original
        self.folder = root / checksum_of(load_heads(original))[:12]
        self.candidate = self.folder / "candidate.safetensors"

    @property
    def current(self) -> Path | None:
        """None stands for the shipped weights."""
        return max(self._versions(), default=self.original)

    def adopt(self) -> Heads:
        """The candidate becomes the newest version, if it loads."""
        heads, number = load_heads(self.candidate), max((int(path.stem) for path in self._versions()), default=0) + 1
        self.candidate.rename(self.folder / f"{number:06}.safetensors")
        return heads

    def roll_back(self) -> Heads:
        """The newest version is set aside, not deleted."""
        if not (versions := self._versions()):
            raise SceneParsingError("There is nothing to roll back: the original weights are in use.")
        heads = load_heads(max(versions[:-1], default=self.original))
        versions[-1].rename(self.folder / f"rolled-back-{time.time_ns()}-{versions[-1].name}")
        return heads

    def _versions(self) -> list[Path]:
        return sorted(self.folder.glob(NUMBERED))
