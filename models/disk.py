"""Turns a full-disk OSError into an error that tells the user so."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from models.errors import DownloadError


@contextmanager
def naming_full_disk(activity: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise DownloadError(
            f"The disk became full while {activity}; free some space and try again, as what was downloaded is kept."
        ) from error
