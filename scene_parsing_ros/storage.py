"""Where caches live, and how files are written whole or not at all."""

import hashlib
import os
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from scene_parsing_ros.errors import SceneParsingError


def cache_folder(name: str) -> Path:
    """A folder for things that can be made again, under `$XDG_CACHE_HOME/scene_parsing_ros`."""
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "scene_parsing_ros" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def digest(*parts: object) -> str:
    """A cache key from values whose `repr` shows all that matters about them."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path with the same suffix, which takes the place of `path` only if the block finishes."""
    if path.exists() and not path.is_file():  # a pipe or a device such as /dev/stdout must be written, not replaced
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".partial-{uuid.uuid4().hex}{path.suffix}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def fingerprint(path: Path) -> list[tuple[str, int, int]]:
    """Changes when a file does, or one that is directly in a folder."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    return [(str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns) for file in files if file.is_file()]


def check_output(path: Path | None, suffix: str, signature: bytes) -> None:
    """Before a long run: that `path` can be written, and by its suffix or first bytes is no other kind of file."""
    if path is None or (path.exists() and not path.is_file() and not path.is_dir()):
        return
    if path.is_dir():
        raise SceneParsingError(f"{path} is a folder. Give a file's name.")
    if path.is_file() and path.suffix != suffix:
        with path.open("rb") as file:
            if not signature.startswith(file.read(len(signature))):
                raise SceneParsingError(f"{path} exists, and this command did not write it. Give another output name.")
    path.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=path.resolve().parent).close()
