"""Keyword arguments as the `key=value` strings that the library's schema checks."""

import json
import os
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any

import numpy as np

from . import _core

MAIN_SECTIONS = ("data.", "model.", "sample.", "train.")
Request = dict[str, Any]  # the fields of a request of the library; src/python/requests.hpp says in what form


@cache
def short_names() -> dict[str, list[str]]:
    """The keys that each word may stand for. A word that several sections have means that of a main one."""
    keys = _core.settings_of({})
    names: dict[str, list[str]] = {}
    for key in keys:
        names.setdefault(key.rpartition(".")[2], []).append(key)
    main = {word: [key for key in found if key.startswith(MAIN_SECTIONS)] or found for word, found in names.items()}
    kinds = {key.removesuffix(".kind"): [key] for key in keys if key.endswith(".kind")}
    return kinds | main | {key: [key] for key in keys}


def full_key(name: str) -> str:
    section, key = ("tune.", name[5:]) if name.startswith("tune.") else ("", name)
    keys = short_names().get(key, [key])
    if len(keys) > 1:
        raise _core.Error(
            f"'{key}' could be {' or '.join(keys)}; write its section too, as in {keys[0].replace('.', '__')}"
        )
    return section + keys[0]


def is_list(value: Any) -> bool:
    return isinstance(value, list | tuple | range | np.ndarray)


def text_of(value: Any) -> str:
    if value is None:
        return "auto"
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if is_list(value):
        return ",".join(map(text_of, value))
    return os.fsdecode(value) if isinstance(value, os.PathLike | bytes) else str(value)


def flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        key = prefix + str(name).replace("__", ".")
        yield from flattened(value, key + ".") if isinstance(value, Mapping) else [(full_key(key), value)]


def assignments(*settings: Mapping[str, Any] | None) -> list[str]:
    """`dim=8`, `model__dim=8`, `model={"dim": 8}` and `{"model.dim": 8}` are all the same. Later ones win."""
    found = []
    for key, value in (pair for mapping in settings for pair in flattened(mapping or {})):
        if key.startswith("tune."):
            choices = value if is_list(value) else [value]
            found.append(f"{key}={json.dumps(list(map(text_of, choices)), ensure_ascii=False)}")
        else:
            found.append(f"{key}={text_of(value)}")
    return found
