import pytest
from builders import FLOOR, box

from scene_parsing_ros.commonsense.knowledge import load_knowledge
from scene_parsing_ros.commonsense.refiner import Refiner
from scene_parsing_ros.commonsense.requests import answer_request
from scene_parsing_ros.errors import SceneParsingError

PALLETS = """
sizes:
  pallet: {long: [1.2, 2e-2], short: [0.8, 0.02], height: [0.144, 0.05]}
  chair: {height: [1, 0.1]}
relations:
  pallet rows: {kind: aligned, first: [pallet], second: [pallet], tolerance: 0.02, reward: 4}
"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_users_file_adds_to_the_shipped_one_and_takes_effect(tmp_path, knowledge, encoding):
    (tmp_path / "c.yaml").write_text(PALLETS, encoding, newline="\r\n")
    extended = load_knowledge(tmp_path / "c.yaml")
    assert (extended.sizes["chair"].height.median, extended.sizes["chair"].long) == (1, knowledge.sizes["chair"].long)
    pallets = [box("pallet", y=y, size=(1.1, 0.8, 0.144), yaw=0.06 * y) for y in (0, 1.2)]
    first, second = answer_request(Refiner(extended), pallets, [FLOOR]).refined.cuboids
    assert first.size[0] > 1.13
    assert second.rotation[1, 0] - first.rotation[1, 0] < 0.02


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("sizes", "size", "size: Extra"),
        ("reward", "rewrd", "rewrd"),
        ("aligned", "askew", "equal size"),
        ("aligned", "against", "wall"),
        ("0.144", "-1", "pallet.height"),
        ("first: [pallet]", "first: [palet]", "palet"),
        ("  chair", "\tchair", "line 4"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, cause):
    (tmp_path / "c.yaml").write_text(PALLETS.replace(old, new))
    with pytest.raises(SceneParsingError, match=cause):
        load_knowledge(tmp_path / "c.yaml")
