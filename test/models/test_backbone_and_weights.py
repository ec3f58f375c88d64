import pytest
import torch
from huggingface_hub import constants
from safetensors.torch import save_file

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import iou
from scene_parsing_ros.learning.growing import grown
from scene_parsing_ros.models.backbone import TOKENS, Backbone, fit_to_tokens, token_grid
from scene_parsing_ros.models.devices import choose_device
from scene_parsing_ros.models.encoders import ENCODERS
from scene_parsing_ros.models.hub import DINOV2_SMALL, Pretrained
from scene_parsing_ros.models.weights import SHIPPED, load_heads, save_heads
from scene_parsing_ros.samples import sample_frames


def test_the_token_grid_keeps_the_aspect_ratio():
    assert [token_grid(640, 480), token_grid(480, 640), token_grid(1920, 1080)] == [(32, 24), (24, 32), (37, 21)]


def test_a_very_wide_image_keeps_its_rows():
    assert token_grid(1242, 375)[1] == token_grid(640, 480)[1]


@pytest.mark.parametrize("name", ENCODERS)
def test_a_compiled_backbone_agrees_with_its_eager_form(name):
    image = sample_frames()[0].image[:288]
    eager = ENCODERS[name]()(torch.from_numpy(fit_to_tokens(image))[None])[0]
    for precision, least in (("float32", 0.9999), ("reduced", 0.98)):
        compiled = Backbone(torch.device("cpu"), name, TOKENS, precision)(image)[0]
        assert len(compiled) == ENCODERS[name].channels
        assert torch.cosine_similarity(eager, compiled.flatten(1).T).mean() > least


def test_fewer_patches_give_like_features_on_the_same_grid(parser):
    fine, coarse = (parser.backbone.encode(sample_frames()[0].image, patches) for patches in (TOKENS, 475))
    assert fine.shape == coarse.shape
    assert 0.85 < torch.cosine_similarity(fine, coarse).mean() < 0.99


def test_a_timeout_of_decades_is_cut_to_what_the_http_client_can_wait(monkeypatch, tmp_path):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 1_500_000_000)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(SceneParsingError, match="Cannot download"):
        DINOV2_SMALL.fetch()
    assert constants.HF_HUB_ETAG_TIMEOUT * 1000 < 2**31


def test_a_backbone_with_another_checksum_is_refused():
    with pytest.raises(SceneParsingError, match="checksum"):
        Pretrained(DINOV2_SMALL.name, DINOV2_SMALL.revision, "0" * 64).fetch()


def test_running_out_of_gpu_memory_is_a_clear_error(parser, monkeypatch):
    def exhausted(image):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(parser, "backbone", exhausted)
    with pytest.raises(SceneParsingError, match="out of memory"):
        parser.parse(sample_frames()[0])


def test_heads_that_grow_a_class_still_give_the_same_cuboids(parser, monkeypatch):
    old, before = parser.heads, parser.parse(sample_frames()[1])
    monkeypatch.setattr(
        parser, "heads", grown(old, ("robot", *old.labels[::-1]), ("robot", *old.surface_labels)).eval()
    )
    after = parser.parse(sample_frames()[1])
    assert all(max(iou(a, b) * (a.label == b.label) for b in after.cuboids) > 0.8 for a in before.cuboids[:3])


def test_weights_survive_a_round_trip(tmp_path):
    heads = load_heads()
    save_heads(heads, tmp_path / "w.safetensors")
    again = load_heads(tmp_path / "w.safetensors")
    assert again.labels == heads.labels
    torch.testing.assert_close(again.state_dict(), heads.state_dict(), rtol=0, atol=0)


@pytest.mark.parametrize("damage", [lambda b: b[:-999], lambda b: b[:-1] + bytes([b[-1] ^ 1]), lambda b: b""])
def test_damaged_weights_are_refused(tmp_path, damage):
    (tmp_path / "w").write_bytes(damage(SHIPPED.read_bytes()))
    with pytest.raises(SceneParsingError, match="Cannot use the weights"):
        load_heads(tmp_path / "w")


@pytest.mark.parametrize(("key", "value"), [("format_version", "99"), ("model", "prim-rcnn/vgg")])
def test_another_format_version_or_model_is_refused_by_name(tmp_path, key, value):
    metadata = {"model": "prim-rcnn/dinov2-small", "format_version": "1", key: value}
    save_file({"a": torch.zeros(1)}, tmp_path / "w", metadata)
    with pytest.raises(SceneParsingError, match=f"{key} is {value}"):
        load_heads(tmp_path / "w")


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_without_a_gpu_auto_is_the_cpu_and_cuda_is_an_error():
    assert choose_device("auto").type == "cpu"
    with pytest.raises(SceneParsingError, match="no CUDA"):
        choose_device("cuda")
