"""The Python library and command line, for pip. colcon builds the ROS package from CMakeLists.txt."""

from pathlib import Path
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = "scene_parsing_ros"

setup(
    name=NAME,
    version=ElementTree.parse(Path(__file__).with_name("package.xml")).findtext("version"),
    description="Metric, physically stable 3D cuboids and the planes around them, from one camera",
    license="Apache-2.0",
    python_requires=">=3.10",
    packages=find_packages(include=[NAME, f"{NAME}.*"]),
    package_data={
        "": ["py.typed", "*.yaml", "*.safetensors", "*.vert", "*.frag", "*.json", "*.jpg", "*.md", "*.html"],
        f"{NAME}.samples": ["*/*.json", "*/*/*.jpg", "*/*/*.png"],
    },
    install_requires=[
        "huggingface-hub>=0.34",
        "jinja2>=3.1",
        "lz4>=4",
        "mcap>=1.2",
        "numpy>=1.26",
        "onnx>=1.17",
        "onnxruntime>=1.20",
        "onnxscript>=0.5",
        "opencv-python-headless>=4.10",
        "pillow>=10",
        "pybullet>=3.2.6",
        "pydantic>=2.7",
        "pyyaml>=6",
        "rosbags>=0.10.11",
        "safetensors>=0.4",
        "scikit-image>=0.22",
        "scipy>=1.11",
        "shapely>=2.1",
        "torch>=2.9",
        "torchvision>=0.24",
        "tqdm>=4.66",
        "transformers>=5",
        "typer>=0.19",
        "zstandard>=0.22",
    ],
    extras_require={
        "train": ["matplotlib>=3.8", "moderngl>=5.10", "timm>=1.0", "trimesh>=4.6"],
        "export": ["open3d>=0.19"],
    },
    entry_points={"console_scripts": [f"scene-parsing = {NAME}.cli.main:main"]},
)
