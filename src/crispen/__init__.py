"""Turn a photo of a screen into a screenshot, and enlarge any image, on an ordinary computer."""

from typing import TYPE_CHECKING, Any

from crispen.errors import CrispenError, UsageError

if TYPE_CHECKING:
    from crispen.api import inspect, restore_screen, upscale

__all__ = ["CrispenError", "UsageError", "inspect", "restore_screen", "upscale"]


def __getattr__(name: str) -> Any:
    """Loaded at first use, so that `crispen --help` and training need none of the image libraries."""
    if name in __all__:
        from crispen import api

        return getattr(api, name)
    raise AttributeError(f"module 'crispen' has no attribute {name!r}")
