"""Trained heads on disk: safetensors with a format version, the class names and a checksum."""

import hashlib
import json
import os
import tempfile
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from scene_parsing_ros.errors import SceneParsingError, first_line
from scene_parsing_ros.models.encoders import ENCODERS
from scene_parsing_ros.models.heads import Heads, SceneHeads
from scene_parsing_ros.storage import replacing

FORMAT_VERSION = "1"
MODELS = {f"prim-rcnn/{backbone}": backbone for backbone in ENCODERS}
SHIPPED = Path(__file__).with_name("heads.safetensors")


def _stored_form(heads: SceneHeads) -> tuple[dict[str, torch.Tensor], str]:
    tensors = {name: tensor.to("cpu", torch.float16).contiguous() for name, tensor in heads.state_dict().items()}
    return tensors, json.dumps({"labels": heads.labels, "surface_labels": heads.surface_labels})


def checksum_of(heads: SceneHeads) -> str:
    return _checksum(*_stored_form(heads))


def check_writable(path: Path) -> None:
    """Before a long run: that `path` may be written, and has room."""
    if path.resolve() == SHIPPED.resolve() or path.is_dir() or path.suffix != ".safetensors":
        raise SceneParsingError(f"Cannot write the weights to {path}. Give a new name that ends in .safetensors.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=path.parent) as probe:
            probe.write(bytes(SHIPPED.stat().st_size))
    except OSError as error:
        raise SceneParsingError(f"Cannot write the weights to {path} ({error.strerror}). Check the disk.") from error


def save_heads(heads: Heads, path: Path) -> None:
    tensors, classes = _stored_form(heads)
    metadata = {"format_version": FORMAT_VERSION, "model": f"prim-rcnn/{heads.backbone}"}
    metadata |= {"classes": classes, "sha256": checksum_of(heads)}
    with replacing(path) as scratch, scratch.open("wb") as file:
        file.write(save(tensors, metadata))
        file.flush()
        os.fsync(file.fileno())  # a robot's power may go at any moment


def load_heads(path: Path | None = None) -> Heads:
    """The heads at `path`, or those that ship with the package, ready for inference."""
    remedy = "Reinstall the package." if path is None else "Give a file that `scene-parsing train` wrote, or none."
    try:
        return _load(path or SHIPPED)
    except (OSError, SafetensorError, ValueError, RuntimeError) as error:
        raise SceneParsingError(f"Cannot use the weights {path or SHIPPED} ({first_line(error)}). {remedy}") from error


def _load(path: Path) -> Heads:
    with safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
        for key, known in (("model", list(MODELS)), ("format_version", [FORMAT_VERSION])):
            if metadata.get(key) not in known:
                raise ValueError(f"their {key} is {metadata.get(key)}, and this release reads {' or '.join(known)}")
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dictionary)
    if metadata.get("sha256") != _checksum(tensors, metadata.get("classes", "")):
        raise ValueError("they are damaged: the checksum does not match")
    heads = Heads(**json.loads(metadata["classes"]), backbone=MODELS[metadata["model"]])
    heads.load_state_dict(tensors)
    return heads.eval()


def _checksum(tensors: dict[str, torch.Tensor], classes: str) -> str:
    digest = hashlib.sha256(classes.encode())
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()
