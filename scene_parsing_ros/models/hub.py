"""Pretrained models: downloaded once by name, and checked by checksum."""

import hashlib
import logging
from dataclasses import dataclass
from pathlib import Path

from scene_parsing_ros.errors import SceneParsingError, first_line

WEIGHTS_FILE = "model.safetensors"
CONFIG_FILE = "config.json"
MAX_TIMEOUT_SECONDS = 86_400  # hub mirrors have users set decades, which overflows the HTTP client's wait


@dataclass(frozen=True)
class Pretrained:
    """A model on the Hugging Face hub, pinned to one revision and to the SHA-256 of its weights."""

    name: str
    revision: str
    sha256: str

    def fetch(self) -> Path:
        """The folder of the verified files. The network is used only if they are not in the hub's cache."""
        self._file(CONFIG_FILE)
        weights = self._file(WEIGHTS_FILE)
        if hashlib.sha256(weights.read_bytes()).hexdigest() != self.sha256:
            raise SceneParsingError(
                f"The copy of {self.name} fails its checksum. Delete {weights.parents[2]} to download it again."
            )
        return weights.parent

    def _file(self, filename: str) -> Path:
        from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

        cached = try_to_load_from_cache(self.name, filename, revision=self.revision)
        if isinstance(cached, str):
            return Path(cached)
        logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # it logs every retry
        constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, MAX_TIMEOUT_SECONDS)
        try:
            return Path(hf_hub_download(self.name, filename, revision=self.revision))
        except Exception as error:  # the hub lets its HTTP client's own errors through
            raise SceneParsingError(
                f"Cannot download {self.name} ({first_line(error.__cause__ or error)}). Run `scene-parsing download` "
                "once with access to huggingface.co, or copy ~/.cache/huggingface from a machine that has."
            ) from error


DINOV2_SMALL = Pretrained(
    "facebook/dinov2-small",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
DETR = Pretrained(
    "facebook/detr-resnet-50",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
)
RESNET_50 = Pretrained(
    "timm/resnet50.a1_in1k",
    "767268603ca0cb0bfe326fa87277f19c419566ef",
    "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb",
)
RESNET_18 = Pretrained(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
