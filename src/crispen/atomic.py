"""Files that appear whole or not at all."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

DESCRIPTORS = Path("/proc/self/fd")


def _unnamed_file(folder: Path) -> int | None:
    """A file that vanishes with the process, however that dies. Only Linux has them, and not on every disk."""
    with suppress(AttributeError, OSError):
        if DESCRIPTORS.is_dir():
            return os.open(folder, os.O_TMPFILE | os.O_RDWR, 0o666)
    return None


def _linked(draft: Path, path: Path, unnamed: int | None) -> bool:
    """False if the name is taken, or the disk has no links."""
    with suppress(OSError):
        os.link(draft, path, src_dir_fd=unnamed)  # any descriptor makes Python follow the link
        return True
    return False


@contextmanager
def atomic_write(path: Path, before_replacing: Callable[[], object] = lambda: None) -> Iterator[Path]:
    """Yield another path to write to; the file takes the name `path` only if the block succeeds.

    If another process has taken the name by then, `before_replacing` is called, and may raise to leave it.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    hidden = path.with_name(f".crispen-{secrets.token_hex(6)}.part")
    unnamed = _unnamed_file(path.parent)
    draft = hidden if unnamed is None else DESCRIPTORS / str(unnamed)
    try:
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        if not _linked(draft, path, unnamed):
            before_replacing()
            if unnamed is not None:
                os.link(draft, hidden, src_dir_fd=unnamed)
            hidden.replace(path)
    finally:
        if unnamed is not None:
            os.close(unnamed)
        with suppress(OSError):
            hidden.unlink()
