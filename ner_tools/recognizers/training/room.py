"""Hold disk space for a model's weights while it trains."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...core.staging import require_room, writing

# The tokenizer and the graphs go beside the weights.
_SPARE_SHARE = 0.3
_SPARE_BYTES = 20_000_000


@contextmanager
def reserved_room(folder: Path, weight_bytes: int = 0) -> Iterator[None]:
    """Take up room until the block ends, so that a disk which fills meanwhile costs no model."""
    file, n_bytes = folder / "reserved", int(weight_bytes * (1 + _SPARE_SHARE)) + _SPARE_BYTES
    require_room(folder, n_bytes)
    try:
        with writing(folder), file.open("wb") as stream:
            stream.truncate(n_bytes)
            # That takes room on Windows. Elsewhere it makes a hole, which not every disk can fill.
            with suppress(AttributeError, OSError):
                os.posix_fallocate(stream.fileno(), 0, n_bytes)
        yield
    finally:
        file.unlink(missing_ok=True)
