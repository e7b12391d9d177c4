"""The one exception of truewheel's own."""


class Error(Exception):
    """Something could not be looked at, for another cause than an `OSError`. A faulty wheel is a result instead."""

    kind: str
    """Such as `not-a-wheel`, `invalid-lock`, `limit-exceeded` or `not-found`."""
    path: str | None
    """The file, or the release that was asked for."""
    limit: str | None
    """For `limit-exceeded`, such as `total-size`."""

    # Pickling calls this with the message alone, and then restores the attributes.
    def __init__(self, message: str, kind: str = "", path: str | None = None, limit: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.path = path
        self.limit = limit
