"""A lock that ends with its process, so that a killed run leaves none behind."""

import errno
import fcntl
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# What Lustre without its option flock, NFS without its lock daemon, and their like answer. 524 is Linux's ENOTSUPP.
UNSUPPORTED = {errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL, 524}


@contextmanager
def exclusive(file: Path) -> Iterator[int | None]:
    """Wait for the lock, and yield its descriptor, or None if the file system has no locks."""
    descriptor = os.open(file, os.O_CREAT | os.O_RDWR, 0o666)
    try:
        yield descriptor if _acquire(descriptor) else None
    finally:
        os.close(descriptor)


def _acquire(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print("Waiting for another run in the same folder to end.", file=sys.stderr)
        fcntl.flock(descriptor, fcntl.LOCK_EX)
    except OSError as error:
        if error.errno not in UNSUPPORTED:
            raise
        return False
    return True
