"""The package's exceptions and its warning."""


class Error(Exception):
    """A file, an array or a device that the job cannot work with."""

    __module__ = "twinpass"


class NoMatchError(Error):
    """Two frames do not overlap, or fit in more than one place. `frames` has their indices."""

    __module__ = "twinpass"

    def __init__(self, message: str, frames: tuple[int, int] | None = None) -> None:
        super().__init__(message)
        self.frames = frames


class TwinpassWarning(UserWarning):
    """Something is missing from a result or replaced in it, or the GPU failed and the CPU took over."""

    __module__ = "twinpass"
