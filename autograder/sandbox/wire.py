"""The messages between the grader and a student's process.

A message is a line of JSON, and then the bytes of each array that the line describes.
"""

import json
from functools import partial
from typing import IO, Any

from autograder.checker.codec import from_json, to_json


class TooLongError(Exception):
    pass


def message(value: Any) -> bytes:
    arrays: list[bytes] = []

    def set_aside(data: bytes) -> int:
        arrays.append(data)
        return len(data)

    line = json.dumps(value, default=partial(to_json, store=set_aside), check_circular=False)
    return b"".join([line.encode(), b"\n", *arrays])


class Receiver:
    def __init__(self, stream: IO[bytes], limit: int = 2**31 - 1) -> None:
        self.stream, self.limit = stream, limit
        self.size = 0  # of the last message
        self.pieces: list[bytes] = []  # of that message, as it came
        self.decoder = json.JSONDecoder(object_hook=partial(from_json, fetch=self.fetch))

    def fetch(self, size: int) -> bytes:
        self.size += size
        if size < 0 or self.size >= self.limit:
            raise TooLongError
        self.pieces.append(self.stream.read(size))
        return self.pieces[-1]

    def next(self) -> Any:
        """Return the next message, or None if the other side has hung up."""
        line = self.stream.readline(self.limit)
        self.size, self.pieces = len(line), [line]
        if self.size == self.limit:
            raise TooLongError
        return self.decoder.raw_decode(line.decode())[0] if line else None
