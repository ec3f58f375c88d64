"""`scene-parsing download`."""


def download() -> None:
    """Fetch and compile the backbone, after which parsing needs no network."""
    import torch

    from scene_parsing_ros.models.backbone import Backbone
    from scene_parsing_ros.models.hub import DINOV2_SMALL

    folder = DINOV2_SMALL.fetch()
    Backbone(torch.device("cpu"))
    print(f"{DINOV2_SMALL.name} is ready in {folder}")
