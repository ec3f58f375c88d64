"""Run by the system's Python, beside its numpy 1: cv_bridge's RGB reading of each image in a folder."""

import json
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
from cv_bridge import CvBridge

for path in Path(sys.argv[1]).glob("*.json"):
    message = SimpleNamespace(**json.loads(path.read_text()), data=path.with_suffix(".bin").read_bytes())
    read = CvBridge().compressed_imgmsg_to_cv2 if hasattr(message, "format") else CvBridge().imgmsg_to_cv2
    np.save(path.with_suffix(".npy"), read(message, "passthrough" if path.stem.startswith("depth") else "rgb8"))
