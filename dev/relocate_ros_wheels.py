"""The ROS wheels' CMake files name their build machine's Python and numpy headers. Point them at this one's."""

import re
import sys
import sysconfig
from pathlib import Path

import numpy as np


def local_headers(foreign: re.Match[str]) -> str:
    return np.get_include() if "numpy" in foreign[0] else sysconfig.get_path("include")


for path in Path(sys.prefix).glob("share/*/cmake/*generator_pyExport.cmake"):
    path.write_text(re.sub(r'/opt/python/[^;"]*', local_headers, path.read_text()))
