"""Python's values as the words of a command line."""

import json
import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from xsim._errors import InputError

Text: TypeAlias = str | float | os.PathLike[str]
Texts: TypeAlias = Text | Iterable[Text]
Keys: TypeAlias = Mapping[str, Any] | Texts
# The pair is a torch.nn.Module and its example inputs.
Input: TypeAlias = str | os.PathLike[str] | Mapping[str, Any] | tuple[Any, Any]


def plain(value: object) -> object:
    """What JSON has in place of a path, NumPy's values, or another kind of map or list."""
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "tolist") and not isinstance(value, type):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"a {type(value).__name__} is no text, path, number, list or dict")


def word(value: object) -> str:
    if isinstance(value, (str, os.PathLike)):
        return os.fsdecode(value)
    try:
        return json.dumps(value, default=plain, ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise InputError(str(error)) from None


def encoded(text: str) -> bytes:
    # A command line cannot hold one, and a file's name would end there.
    if "\0" in text:
        raise InputError(f"{text!r} has a NUL character")
    return os.fsencode(text)


def items_of(values: object) -> list[object]:
    if isinstance(values, Iterable) and not isinstance(values, (str, bytes)):
        return list(values)
    return [values]


def switch(name: str, value: object) -> list[str]:
    if not isinstance(value, bool):
        raise InputError(f"{name} takes True or False")
    return ["true"] if value else []


def single(name: str, value: object) -> list[str]:
    # As a word, False would name a file.
    if isinstance(value, bool):
        raise InputError(f"{name} takes a value, or None for its default, and not {value!r}")
    return [] if value is None else [word(value)]


def repeated(values: Keys | None) -> list[str]:
    """For a flag that may be given several times. A dict gives KEY=VALUE for each item."""
    if isinstance(values, Mapping):
        return [f"{key}={'' if value is None else word(value)}" for key, value in values.items()]
    return [] if values is None else [word(value) for value in items_of(values)]


def axes(values: Keys | None) -> list[str]:
    """As `repeated`, where a key takes several values."""
    if isinstance(values, Mapping):
        values = {key: ",".join(map(word, items_of(axis))) for key, axis in values.items()}
    return repeated(values)
