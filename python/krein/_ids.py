"""Ids on their way to the library, which knows whole numbers and text, and back in the type that they had."""

import ast
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Error

Array = NDArray[Any]


def is_instance(value: Any, module: str, *names: str) -> bool:
    """Without importing the module: a caller who has not cannot hold its objects."""
    return sys.modules.get(module) is not None and isinstance(
        value, tuple(getattr(sys.modules[module], name) for name in names)
    )


def is_missing(value: Any) -> bool:
    return value is None or is_instance(value, "pandas.api.typing", "NAType") or bool(value != value)


def objects(values: Iterable[Any]) -> Array:
    """Unlike `np.array`, this neither unpacks tuples nor makes text of numbers."""
    return np.fromiter(values, object)


def as_array(values: Any) -> Array:
    if is_instance(values, "torch", "Tensor"):
        values = values.detach().cpu()
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        return np.where(values.mask, np.nan, values.data if values.dtype.kind in "fb" else values.data.astype(object))
    return np.asarray(values) if hasattr(values, "__array__") else objects(values)


def arrow_text(values: Any) -> tuple[Array, Array] | None:
    """The offsets and bytes of a column of text that pandas, polars or Arrow holds in that form already."""
    if is_instance(values, "pandas", "Series", "Index") and getattr(values.dtype, "storage", "") == "pyarrow":
        values = values.array.__arrow_array__()
    elif is_instance(values, "polars", "Series") and "pyarrow" in sys.modules and str(values.dtype) == "String":
        values = values.to_arrow()
    if not is_instance(values, "pyarrow", "Array", "ChunkedArray") or not str(values.type).endswith("string"):
        return None
    if values.null_count > 0 or len(values) == 0:
        return None
    text = values.cast("large_string")
    text = text.combine_chunks() if hasattr(text, "chunks") else text
    _, offsets, content = text.buffers()
    return np.frombuffer(offsets, np.int64, len(text) + 1, 8 * text.offset), np.frombuffer(content or b"", np.uint8)


def plain(value: Any) -> Any:
    """Values that are equal as keys of a dict become one, with one text."""
    if isinstance(value, tuple):
        return tuple(map(plain, value))
    if isinstance(value, np.number | np.bool_ | np.str_ | np.bytes_):
        value = value.item()
    return int(value) if isinstance(value, float) and value.is_integer() else value


@dataclass
class IdType:
    """What the ids of one side were."""

    dtype: str | None = None  # of whole numbers; "O" for those beyond 64 bits
    known: dict[str, Any] = field(
        default_factory=dict
    )  # by their text, where ids were neither all numbers nor all text

    def add(self, other: "IdType") -> None:
        if self.dtype and other.dtype and self.dtype != other.dtype:
            both = np.result_type(self.dtype, other.dtype)
            self.dtype = both.str if both.kind in "iu" else "O"
        self.dtype = self.dtype or other.dtype
        for text, value in other.known.items():
            self._remember(text, value)

    def _remember(self, text: str, value: Any) -> None:
        if self.known.setdefault(text, value) != value:
            raise Error(f"the ids {self.known[text]!r} and {value!r} have the same text, and would be one node")

    def encode(self, values: Any) -> Any:
        """The ids as the library takes them. Their type becomes part of this one."""
        if (text := arrow_text(values)) is not None:
            return text
        array = as_array(values)
        if array.ndim != 1:
            raise Error(f"the ids have the shape {array.shape}, expected a list")
        if len(array) == 0:
            return []
        if array.dtype.kind in "iuf":
            return self._encode_numbers(array)
        items = array.tolist() if array.dtype.kind in "OUT" else list(array)
        types = set(map(type, items))
        if all(issubclass(each, str) for each in types):
            return items
        if all(issubclass(each, int | np.integer) and each is not bool for each in types):
            with suppress(OverflowError):
                return self._encode_numbers(np.array(items, np.int64))
        texts = {}
        for value in dict.fromkeys(items):
            if is_missing(value):
                raise Error(f"an id is missing: it is {value!r}")
            texts[value] = str(plain(value))
            self._remember(texts[value], value)
        return [texts[value] for value in items]

    def _encode_numbers(self, array: Array) -> Any:
        self.add(IdType(array.dtype.str))
        if array.dtype.kind == "f":
            # From the width of its mantissa on, a float may be another id rounded.
            whole = (array == np.rint(array)) & (np.abs(array) < 2.0 ** (np.finfo(array.dtype).nmant + 1))
            if not whole.all():
                raise Error(f"the id {array[~whole][0]} is missing, or is not a whole number that a float can hold")
        elif array.dtype == np.uint64 and array.max() >= 2**63:
            return list(map(str, array.tolist()))
        return np.require(array, np.int64, ["C", "A"])

    def decode(self, ids: _core.Ids) -> Array:
        if self.dtype and not self.known and (numbers := ids.integers()) is not None:
            narrowed = numbers.astype(self.dtype, copy=False)
            return narrowed if narrowed is numbers or (narrowed == numbers).all() else numbers
        found = objects(map(self._decode_one, ids.strings()) if self.dtype or self.known else ids.strings())
        is_unsigned = self.dtype == np.dtype(np.uint64).str and all(
            type(each) is int and 0 <= each < 2**64 for each in found
        )
        return found.astype(np.uint64) if is_unsigned else found

    def _decode_one(self, text: str) -> Any:
        if text in self.known:
            return self.known[text]
        return int(text) if self.dtype and text.removeprefix("-").isdecimal() and str(int(text)) == text else text

    def to_json(self) -> dict[str, Any]:
        """Only literals of Python are kept, so that reading them runs no code. Other objects come back as text."""
        literals = [text for text, value in self.known.items() if not isinstance(value, str) and literal(text) == value]
        return {"dtype": self.dtype, "literals": literals}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "IdType":
        return cls(stored["dtype"], {text: literal(text) for text in stored["literals"]})


def literal(text: str) -> Any:
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return text


def united(types: Iterable[IdType]) -> IdType:
    whole = IdType()
    for each in types:
        whole.add(each)
    return whole
