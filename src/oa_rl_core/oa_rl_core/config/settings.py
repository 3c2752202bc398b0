"""The base of all settings, and the kinds of value that they share."""

import re
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from oa_rl_core.errors import InputError, suggest


def lower_case(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def lower_case_keys(values: dict[Any, Any]) -> dict[Any, Any]:
    lowered = {lower_case(key): value for key, value in values.items()}
    if len(lowered) < len(values):
        raise ValueError("a key is given twice, in different letter case")
    return lowered


def _normalise_integer(value: Any) -> Any:
    text = value.strip() if isinstance(value, str) else ""
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):  # Or 7.000 would be read as 7.
        raise ValueError(f"write a whole number with digits alone; got {text!r:.60}")
    return f"{Decimal(text):f}" if re.fullmatch(r"\d+\.?\d*[eE]\+?\d\d?", text) else value


AnyCase = BeforeValidator(lower_case)
Whole = Annotated[int, BeforeValidator(_normalise_integer)]  # An integer; 1e4 is accepted too.
Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Length = Annotated[float, Field(ge=0.001, le=1000)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Name = Annotated[str, Field(min_length=1, max_length=100)]
Point = tuple[Coordinate, Coordinate]


class Settings(BaseModel):
    """Immutable, with finite numbers and no unknown keys."""

    model_config = ConfigDict(
        frozen=True, allow_inf_nan=False, serialize_by_alias=True, defer_build=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        values = lower_case_keys(values)
        known = cls.known_keys()
        for key in values:
            if key not in known:
                raise ValueError(f"unknown key {key!r}; {cls.advise_on(str(key))}")
        return {key: value for key, value in values.items() if value is not None}  # Left blank.

    @classmethod
    def known_keys(cls) -> list[str]:
        return [field.alias or name for name, field in cls.model_fields.items()]

    @classmethod
    def sections(cls) -> dict[str, type["Settings"]]:
        kinds = {name: field.annotation for name, field in cls.model_fields.items()}
        return {n: k for n, k in kinds.items() if isinstance(k, type) and issubclass(k, Settings)}

    @classmethod
    def advise_on(cls, unknown: str) -> str:
        section, _, rest = unknown.partition(".")
        if unknown.isdecimal():
            return "a comma ends a value, so write numbers such as 0.15 or 200000"
        if rest and section in cls.sections():
            return f"nest it, as in {section}: {{{rest}: ...}}"
        if owners := [
            name for name, kind in cls.sections().items() if unknown in kind.known_keys()
        ]:
            return f"it belongs under {' or '.join(owners)}"
        return suggest(unknown, cls.known_keys())

    @classmethod
    def parse(cls, values: Any, origin: object = "") -> Self:
        """Validate `values`. A fault becomes one line that names `origin` and the field."""
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            fault = error.errors()[0]
            message = fault["msg"].removeprefix("Value error, ")
            if fault["type"] == "model_type":
                message = "expected lines of 'key: value'"
            message = message.replace("a valid tuple", "a list").replace("Tuple", "The list")
            if fault["type"] not in ("value_error", "missing"):
                message = f"{message[0].lower()}{message[1:]}; got {fault['input']!r:.60}"
            parts = (str(origin), ".".join(map(str, fault["loc"])), message)
            raise InputError(": ".join(filter(None, parts))) from None

    def with_changes(self, **changes: Any) -> Self:
        """Return a validated copy."""
        return self.parse(self.model_dump() | changes)
