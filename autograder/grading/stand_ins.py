"""Remembers what the right answers returned, because most students give them the same arguments."""

import hashlib
from collections.abc import Callable
from typing import Any

from autograder.checker.codec import decode, encode

MAX_BYTES = 8 << 20  # for each function, in each worker
BYTES_PER_ENTRY = 200  # beside the result itself


class Remembered:
    """Trusts a result only once it has come twice, because a solution may be random."""

    def __init__(self, function: Callable[..., Any], room: int = MAX_BYTES) -> None:
        self.function, self.room, self.used = function, room, 0
        self.results: dict[bytes, bytes] = {}
        self.repeated: set[bytes] = set()
        self.is_random = False

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        key = hashlib.sha256(encode([args, kwargs])).digest()
        if key in self.repeated and not self.is_random:
            return decode(self.results[key])
        value = self.function(*args, **kwargs)
        result = encode(value)
        if key in self.results:
            self.is_random |= result != self.results[key]
            self.repeated.add(key)
        else:
            self.used += len(result) + BYTES_PER_ENTRY
            if self.used > self.room:
                self.results, self.repeated, self.used = {}, set(), len(result)
            self.results[key] = result
        return value
