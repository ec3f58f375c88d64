import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from scene_parsing_ros.errors import SceneParsingError
from scene_parsing_ros.geometry import iou
from scene_parsing_ros.io.message_types import FIELDS
from scene_parsing_ros.io.recording import open_recording
from scene_parsing_ros.messaging.bag_writing import SceneRecorder, new_bag
from scene_parsing_ros.messaging.reading import cuboids_of
from scene_parsing_ros.messaging.topics import TYPE_OF_TOPIC
from scene_parsing_ros.samples import sample_frames
from scene_parsing_ros.tracking.tracker import Tracker

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("kind", FIELDS)
def test_the_field_lists_are_those_of_the_message_files(kind):
    path = ROOT / kind.replace("scene_parsing_ros/", "").replace("vision_msgs", "dev/vision_msgs")
    lines = (" ".join(line.partition("#")[0].split()) for line in path.with_suffix(".msg").read_text().splitlines())
    assert "; ".join(re.sub("vision_msgs/", "", line) for line in lines if line) == FIELDS[kind]


def test_a_written_bag_has_the_nodes_topics_and_ros_reads_them(parser, knowledge, tmp_path):
    frame = replace(sample_frames()[1], stamp_ns=5 * 10**9, frame_id="eye", fixed_from_camera=np.eye(4))
    scene = (tracker := Tracker()).update(frame, parser.parse(frame))
    with new_bag(tmp_path / "out") as write:
        SceneRecorder(write, "odom", knowledge.is_solid)(0, frame, scene, tracker)
    with open_recording(tmp_path / "out") as recording:
        records = {record.topic: record for record in recording.records(recording.types)}
        assert records.keys() == {"/tf", *(f"/scene_parser/{name}" for name in TYPE_OF_TOPIC)}
        cuboids = cuboids_of(recording.decode(records["/scene_parser/cuboids"]))
    assert min(map(iou, cuboids, scene.cuboids)) > 0.999
    with pytest.raises(SceneParsingError, match="never overwritten"), new_bag(tmp_path / "out"):
        pass

    serialization = pytest.importorskip("rclpy.serialization", reason="needs ROS 2: run `make test`")
    from scene_parsing_ros.messaging.topics import Topics
    from scene_parsing_ros.ros.messages import KIT
    from scene_parsing_ros.ros.outputs import KINDS

    read = {
        name: serialization.deserialize_message(bytes(records[f"/scene_parser/{name}"].data), kind)
        for name, kind in KINDS.items()
    }
    for name, make in Topics(KIT).offers(read["cuboids"].header, frame, scene, tracker, "odom", knowledge.is_solid):
        assert read[name] == serialization.deserialize_message(serialization.serialize_message(make()), KINDS[name])
