"""Arrays and records as JSON. Unlike a pickle, reading it runs no code."""

import base64
import dataclasses
import json
import zlib
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

Record = TypeVar("Record", bound=type)
RECORDS: dict[str, type] = {}


def record(cls: Record) -> Record:
    """Let a dataclass pass through encode and decode."""
    RECORDS[cls.__name__] = cls
    return cls


def as_base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def to_json(value: Any, store: Callable[[bytes], Any] = as_base64) -> Any:
    if isinstance(value, np.ndarray):
        return {
            "$": "matrix" if isinstance(value, np.matrix) else "array",
            "dtype": value.dtype.str,
            "shape": value.shape,
            "bytes": store(value.tobytes("A")),
            **({"order": "F"} if np.isfortran(value) else {}),
        }
    if isinstance(value, np.generic):
        return value.item()
    fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return {"$": type(value).__name__, **fields}


def from_json(fields: dict[str, Any], fetch: Callable[[Any], bytes] = base64.b64decode) -> Any:
    kind = fields.pop("$", None)
    if kind not in ("array", "matrix"):
        return fields if kind is None else RECORDS[kind](**fields)
    dtype = np.dtype(fields["dtype"])
    if dtype.kind not in "biuf":
        raise ValueError(f"{dtype} is not a type of number")
    flat = np.frombuffer(fetch(fields["bytes"]), dtype)
    array = flat.reshape(fields["shape"], order=fields.get("order", "C")).copy("K")
    return array.view(np.matrix) if kind == "matrix" else array


ENCODER = json.JSONEncoder(default=to_json, separators=(",", ":"))
DECODER = json.JSONDecoder(object_hook=from_json)


def encode(value: Any) -> bytes:
    return ENCODER.encode(value).encode()


def decode(data: bytes) -> Any:
    return DECODER.decode(data.decode())


def pack(value: Any) -> str:
    """Encode a value as compact text that can stand in a Python string."""
    return as_base64(zlib.compress(encode(value)))


def unpack(text: str) -> Any:
    return decode(zlib.decompress(base64.b64decode(text)))
