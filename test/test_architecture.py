import ast
import subprocess
import sys
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "scene_parsing_ros"
# Each part may import only those before it.
LAYERS = "geometry errors storage typed_yaml settings physics commonsense io tracking drawing messaging export models"
LAYERS += " pipeline evaluation samples checkup learning finetuning synthetic experiments ros cli"


def imports(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            yield node.module
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


@pytest.mark.parametrize("layer", sorted({p.stem for p in PACKAGE.iterdir() if p.name[0] != "_"} - {"py"}))
def test_imports_run_one_way(layer):
    allowed = LAYERS.split()[: LAYERS.split().index(layer) + 1] + (["msg", "srv"] if layer == "ros" else [])
    for path in [*PACKAGE.glob(f"{layer}.py"), *PACKAGE.glob(f"{layer}/*.py")]:
        for module in imports(path):
            top, _, rest = module.partition(".")
            assert top != "scene_parsing_ros" or rest.partition(".")[0] in allowed, f"{path} imports {module}"
            assert layer == "ros" or not (top == "rclpy" or top.endswith("_msgs")), f"{path} imports {module}"


def test_the_command_line_starts_without_torch():
    code = "import sys, scene_parsing_ros.cli.main; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_parsing_opens_no_connection_and_turns_telemetry_off(parser):
    code = """
import os, sys
attempts = []
sys.addaudithook(lambda event, args: event in ("socket.connect", "socket.getaddrinfo") and attempts.append(args))
from scene_parsing_ros import SceneParser
from scene_parsing_ros.samples import sample_frames
assert SceneParser().parse(sample_frames()[0]).cuboids
assert not attempts, attempts
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
