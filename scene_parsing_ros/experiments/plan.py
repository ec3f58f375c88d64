"""Which runs there are, and how large."""

from dataclasses import dataclass
from typing import Literal

Study = Literal["fractions", "stacked", "transfer"]

PRIM_RCNN, PRIM_RCNN_RESNET, FACTORED3D = "Prim R-CNN", "Prim R-CNN, ResNet-50", "Factored3D"
FRACTIONS = (0.01, 0.05, 0.25)
SEEDS = 3
STACKED_FRACTION = 0.5


@dataclass(frozen=True)
class Size:
    """Supervised steps come first, and each further stage follows from the same weights."""

    frames: int = 1200
    stacked_frames: int = 300
    test_frames: int = 200
    batch_size: int = 4
    steps: int = 600
    stage_steps: int = 100
    transfer_steps: int = 700
    transfer_stage_steps: int = 400

    def longer(self, factor: float) -> "Size":
        return Size(
            **{name: max(round(value * factor), 2) if "steps" in name else value for name, value in vars(self).items()}
        )


@dataclass(frozen=True)
class Run:
    """One supervised model, and the arms that go on from it. `fraction` of the rendered frames have labels."""

    study: Study
    system: str
    fraction: float
    seed: int = 0


RUNS = (
    *(Run("transfer", PRIM_RCNN, 1.0, seed) for seed in range(SEEDS)),
    *(Run("fractions", PRIM_RCNN, fraction, seed) for seed in range(SEEDS) for fraction in FRACTIONS),
    *(Run("fractions", FACTORED3D, fraction) for fraction in FRACTIONS),
    Run("fractions", PRIM_RCNN_RESNET, FRACTIONS[-1]),
    Run("stacked", PRIM_RCNN, STACKED_FRACTION),
)
