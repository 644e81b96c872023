"""Carries one stream of bytes after another over the same pipe.

Each piece goes with its length, and an empty piece ends a stream, so no content can forge an end.
"""

import io
from collections.abc import Callable, Iterator
from typing import IO, Any

END = b""
MAX_PIECE = 1 << 20  # bytes


def send(pipe: IO[bytes], piece: bytes) -> None:
    pipe.write(len(piece).to_bytes(4) + piece)
    pipe.flush()


def receive(pipe: IO[bytes]) -> bytes:
    """Return the next piece, which is END if the other side is gone."""
    return pipe.read(int.from_bytes(pipe.read(4)))


def pieces(pipe: IO[bytes]) -> Iterator[bytes]:
    """Yield the pieces of one stream."""
    while piece := receive(pipe):
        yield piece


class Reader(io.RawIOBase):
    """Pieces as a file."""

    def __init__(self, source: Iterator[bytes]) -> None:
        self.source, self.unread = source, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.unread = self.unread or memoryview(next(self.source, END))
        size = min(len(buffer), len(self.unread))
        buffer[:size], self.unread = self.unread[:size], self.unread[size:]
        return size


class Writer(io.RawIOBase):
    """A file that passes on what is written to it, in pieces that are never empty."""

    def __init__(self, sink: Callable[[bytes], object]) -> None:
        self.sink = sink

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        if piece := bytes(data[:MAX_PIECE]):
            self.sink(piece)
        return len(piece)
