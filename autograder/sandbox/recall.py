"""Remembers what the stand-ins returned, because one student after another asks them the same."""

import hashlib
from collections.abc import Callable, Collection, Hashable
from typing import Any

MOST_BYTES = 48 << 20
OVERHEAD = 400  # bytes for each entry, beside its reply


class Recall:
    """Holds only what the right answers' own process said, so no student can put anything in."""

    def __init__(self, exact: Collection[str] = ()) -> None:
        self.exact = exact  # the functions whose results cannot be random
        self.known: dict[Hashable, tuple[bytes, list[Any]]] = {}
        self.size = 0

    def reply(
        self, helper: str, request: bytes, cited: list[Any], ask: Callable[[], bytes]
    ) -> bytes:
        """`cited` holds the arrays of the case that the request refers to by position."""
        if helper not in self.exact:
            return ask()
        key = hashlib.sha256(request).digest(), *map(id, cited)
        if key in self.known:
            return self.known[key][0]
        reply = ask()
        if (size := len(reply) + OVERHEAD) <= MOST_BYTES // 100:
            if self.size + size > MOST_BYTES:
                self.known, self.size = {}, 0
            # The arrays are kept too, so that no others can come to have their ids.
            self.known[key] = reply, cited
            self.size += size
        return reply
