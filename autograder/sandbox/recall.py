"""Remembers what the stand-ins returned, because one student after another asks them the same."""

import hashlib
from collections.abc import Collection, Hashable
from typing import Any

MOST_BYTES = 48 << 20
OVERHEAD = 400  # bytes for each entry, beside its reply


def key_of(request: bytes, cited: list[Any]) -> Hashable:
    """`cited` holds the arrays of the case that the request refers to by position."""
    return hashlib.sha256(request).digest(), *map(id, cited)


class Recall:
    """Holds only what the right answers' own process said, so no student can put anything in."""

    def __init__(self, exact: Collection[str] = ()) -> None:
        self.exact = exact  # the functions whose results cannot be random
        self.known: dict[Hashable, tuple[bytes, list[Any]]] = {}
        self.size = 0

    def reply_to(self, request: bytes, cited: list[Any]) -> bytes:
        return self.known.get(key_of(request, cited), (b"", []))[0]

    def keep(self, helper: str, request: bytes, cited: list[Any], reply: bytes) -> None:
        size = len(reply) + OVERHEAD
        if helper not in self.exact or size > MOST_BYTES // 100:
            return
        if self.size + size > MOST_BYTES:
            self.known, self.size = {}, 0
        # The arrays are kept too, so that no others can come to have their ids.
        self.known[key_of(request, cited)] = reply, cited
        self.size += size
