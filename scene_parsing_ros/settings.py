"""Everything a user can set. The command line's options and the node's parameters are made from this."""

from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import Field

from scene_parsing_ros.geometry.scene import CONFIDENT
from scene_parsing_ros.typed_yaml import Strict

Device = Literal["auto", "cpu", "cuda"]

Priors = Literal["both", "type-ii", "none"]
Preset = Literal["accurate", "fast"]
Precision = Literal["reduced", "float32"]
MIN_PATCHES, DEFAULT_PATCHES, MAX_PATCHES = 16 * 12, 25 * 19, 32 * 24


class Effort(NamedTuple):
    """How many patches the backbone sees, and how many lines sharpen gravity."""

    patches: int
    lines: int


PRESETS = {"accurate": Effort(DEFAULT_PATCHES, 80), "fast": Effort(18 * 14, 0)}


class Settings(Strict):
    min_score: float = Field(default=CONFIDENT, ge=0, le=1, description="Leave out cuboids with a lower score.")
    depth: bool = Field(default=True, description="Use depth when the input has it.")
    pose: bool = Field(default=True, description="Use gravity and the camera's height when the input has them.")
    refine: bool = Field(default=True, description="Apply physics and common sense to the networks' output.")
    iterations: int = Field(default=100, ge=0, le=200_000, description="Of the Markov chain, each frame.")
    priors: Priors = Field(default="both", description="Which commonsense to apply: both types, type II, or none.")
    full: bool = Field(
        default=False, description="Add lines and regions to the parse graph. It is several times slower."
    )
    commonsense: Path | None = Field(default=None, description="A YAML file of further size priors and relations.")
    calibration: Path | None = Field(default=None, description="A ROS or Kalibr file, in place of the input's own.")
    fixed_frame: str = Field(default="odom", description="A TF frame whose z is up.")
    floor_frame: str = Field(default="base_footprint", description="A TF frame on the floor.")
    optical_frame: str | None = Field(default=None, description="The camera's TF frame, if images name another.")
    camera_axes: Literal["auto", "optical", "x_forward"] = Field(
        default="auto", description="The axes of that frame; auto compares TF's up with the image's."
    )
    image_kind: Literal["auto", "raw", "rectified"] = Field(
        default="auto", description="Raw images use K and D, and rectified ones P; auto looks for `rect` in the topic."
    )
    depth_unit: float = Field(default=0.001, ge=1e-6, le=1, description="Metres a step of integer depth messages.")
    weights: Path | None = Field(default=None, description="Trained heads to use in place of the shipped ones.")
    preset: Preset = Field(default="accurate", description="fast gives up some accuracy for speed.")
    precision: Precision = Field(default="reduced", description="Of the backbone: int8 on a CPU and float16 on CUDA.")
    device: Device = Field(default="auto", description="Where the networks run; auto takes CUDA if there is one.")

    @property
    def effort(self) -> Effort:
        return PRESETS[self.preset]
