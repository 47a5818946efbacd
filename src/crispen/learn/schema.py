"""Turn a TOML table into frozen dataclasses, refusing whatever does not fit."""

import dataclasses
import types
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from crispen.errors import UsageError


def parse(shape: Any, value: Any, where: str) -> Any:
    """`value` as the type `shape`. In a union of dataclasses, the table's `kind` picks the member."""
    origin, arguments = get_origin(shape), get_args(shape)
    if origin in (Union, types.UnionType):
        return _parse_union(arguments, value, where)
    if origin is Literal:
        if value not in arguments:
            raise UsageError(f"{where} must be one of {', '.join(map(str, arguments))}, not {value!r}")
        return value
    if origin is tuple:
        _expect(list, list(value) if isinstance(value, tuple) else value, where)
        return tuple(parse(arguments[0], item, f"{where}[{index}]") for index, item in enumerate(value))
    if dataclasses.is_dataclass(shape):
        return _parse_table(shape, value, where)
    if shape is float and type(value) is int:
        value = float(value)
    _expect(shape, value, where)
    if shape in (int, float) and not value >= 0:
        raise UsageError(f"{where} must not be negative")
    return value


def _expect(kind: type, value: Any, where: str) -> None:
    if type(value) is not kind:
        raise UsageError(f"{where} must be of type {'table' if kind is dict else kind.__name__}, not {value!r}")


def _parse_union(members: tuple[Any, ...], value: Any, where: str) -> Any:
    choices = [member for member in members if member is not type(None)]
    if value is None and len(choices) < len(members):
        return None
    if len(choices) == 1:
        return parse(choices[0], value, where)
    _expect(dict, value, where)
    kinds = {choice.kind: choice for choice in choices}
    if value.get("kind") not in list(kinds):
        raise UsageError(f"{where}.kind must be one of {', '.join(kinds)}, not {value.get('kind')!r}")
    return parse(kinds[value["kind"]], value, where)


def _parse_table(shape: Any, table: Any, where: str) -> Any:
    _expect(dict, table, where)
    hints, fields = get_type_hints(shape), {field.name: field for field in dataclasses.fields(shape)}
    if unknown := sorted(table.keys() - fields.keys()):
        raise UsageError(f"{where} has no key {unknown[0]!r}; its keys are {', '.join(fields)}")
    for name, field in fields.items():
        if name not in table and field.default is dataclasses.MISSING:
            raise UsageError(f"{where} needs the key {name!r}")
    return shape(**{name: parse(hints[name], value, f"{where}.{name}") for name, value in table.items()})
