"""Packaging. Building from a clone also bundles the frontend, which needs Node.js."""

import shutil
import subprocess
from pathlib import Path

from setuptools import find_packages, setup
from setuptools.command.build_py import build_py
from setuptools.command.sdist import sdist

ROOT = Path(__file__).resolve().parent
FRONTEND = ROOT / "frontend"

NODE_MISSING = (
    "Building tftrt_board from a clone needs Node.js 20 or newer, with npm, to bundle the frontend. "
    "Install it (https://nodejs.org), or install a tftrt_board wheel or sdist, which carry the bundle."
)


def bundle_frontend() -> None:
    if not FRONTEND.exists():  # an sdist has the bundle in place of its sources
        return
    npm = shutil.which("npm")
    if npm is None:
        raise SystemExit(NODE_MISSING)
    subprocess.run([npm, "ci"], cwd=FRONTEND, check=True)
    subprocess.run([npm, "run", "build"], cwd=FRONTEND, check=True)


class BuildWithFrontend(build_py):
    def run(self) -> None:
        bundle_frontend()
        super().run()


class SdistWithFrontend(sdist):
    def run(self) -> None:
        bundle_frontend()
        super().run()


setup(
    name="tftrt_board",
    version="0.1.0",
    description="A TensorBoard tab that shows what TF-TRT did to a model, and what to change",
    long_description=(ROOT / "README.md").read_text(encoding="utf-8"),
    long_description_content_type="text/markdown",
    python_requires=">=3.8",
    packages=find_packages(include=["tftrt_board", "tftrt_board.*"]),
    package_data={"tftrt_board": ["static/*"], "": ["*.json", "data/*.json"]},
    install_requires=[
        "tensorboard>=2.12",
        "werkzeug>=1.0.1",
        "protobuf>=3.19.6",
        "google-crc32c>=1.1",
        "google-re2>=1.1",
        "google-re2<1.1.20250000; python_version < '3.10'",  # later ones have no wheel for these
        # Older TensorBoards import these two without saying so. Python 3.8 can only get those.
        "six; python_version < '3.9'",
        "setuptools<81; python_version < '3.9'",
    ],
    extras_require={
        "tensorflow": ["tensorflow"],
        "converter": [
            "tensorflow==2.13.1",
            "tensorrt==8.5.3.1",
            "nvidia-cudnn-cu11==8.6.0.163",
            "setuptools<81",
        ],
        "s3": ["boto3"],
        "test": [
            "pytest",
            "hypothesis",
            "playwright",
            "build",
            "boto3",
            "moto[s3]",
            "flask",
            "flask-cors",
            "ipykernel",
        ],
        "lint": ["ruff", "mypy", "types-protobuf"],
    },
    entry_points={
        "tensorboard_plugins": ["tftrt = tftrt_board.plugin.loader:Loader"],
        "console_scripts": ["tftrt-board = tftrt_board.cli.main:main"],
    },
    cmdclass={"build_py": BuildWithFrontend, "sdist": SdistWithFrontend},
)
