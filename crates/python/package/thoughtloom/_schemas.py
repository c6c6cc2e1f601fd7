"""Python types as the shape of an answer."""

import json
from typing import Any

from pydantic import PydanticUserError, TypeAdapter

from ._native import InputError


class Shape:
    """What was passed as `schema`: a type that Pydantic understands, a JSON Schema, or None for text."""

    def __init__(self, schema: object) -> None:
        self.adapter: TypeAdapter[Any] | None = None
        self.json_schema = schema if isinstance(schema, dict) else None
        if schema is not None and self.json_schema is None:
            try:
                self.adapter = TypeAdapter(schema)
                self.json_schema = self.adapter.json_schema()
            except PydanticUserError as error:
                raise InputError(f"the schema must be a Pydantic model, a type or a JSON Schema: {error}") from error

    def parse(self, value: object) -> Any:
        """Through JSON, where even a strict model takes a string for a date."""
        return self.adapter.validate_json(json.dumps(value)) if self.adapter else value
