"""Failures that users can act on. Each is one line that names its cause."""


class CrispenError(Exception):
    """An input, a model or a device that cannot do the job."""

    exit_code = 1


class UsageError(CrispenError, ValueError):
    """Options that are wrong whatever the input holds."""

    exit_code = 2


class CancelledError(CrispenError):
    """The caller asked for the work to stop."""

    exit_code = 130


def check_format(stored: object, version: int, newest: int) -> None:
    if version > newest:
        raise CrispenError(f"{stored} was made by a newer crispen; upgrade to use it")
