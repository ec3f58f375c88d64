"""YAML files that people type, checked against a model."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from scene_parsing_ros.errors import SceneParsingError


class Strict(BaseModel):
    """Frozen, and a misspelt key is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


Model = TypeVar("Model", bound=BaseModel)


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        document = yaml.safe_load(path.read_bytes())
    except (OSError, yaml.YAMLError) as error:
        raise SceneParsingError(f"Cannot read {path} ({' '.join(str(error).split())}). Give a YAML file.") from error
    if not isinstance(document, dict | None):
        raise SceneParsingError(f"{path} holds no `key: value` pairs. Give a YAML file that does.")
    return document or {}


def validated(model: type[Model], values: dict[str, Any], origin: object) -> Model:
    """`values` as a model, or an error that names `origin` and each wrong field."""
    try:
        return model.model_validate(values)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        raise SceneParsingError(f"Correct {origin}: {faults}.") from error
