"""truewheel's only exception class."""


class Error(Exception):
    """The input could not be checked, for a reason other than an `OSError`. An invalid wheel does not raise this."""

    kind: str
    """The kind of error, such as `not-a-wheel`, `invalid-lock`, `limit-exceeded` or `not-found`."""
    path: str | None
    """The file, or the release that was requested."""
    limit: str | None
    """For `limit-exceeded`, the limit that was exceeded, such as `total-size`."""

    # Pickling calls this with the message alone, and then restores the attributes.
    def __init__(self, message: str, kind: str = "", path: str | None = None, limit: str | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.path = path
        self.limit = limit
