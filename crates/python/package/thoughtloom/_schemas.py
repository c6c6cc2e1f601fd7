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

    def validate_cells(self, cells: list[Any]) -> list[Any]:
        """A row's answer columns, as the type's validators and defaults leave them."""
        if self.adapter is None or self.json_schema is None:
            return cells
        fields = list(self.json_schema.get("properties", ()))
        if not fields:
            return [self.adapter.dump_python(self.parse(cells[0]), mode="json")]
        given = dict(zip(fields, cells, strict=True))
        # A field that the answer left out has an empty cell too.
        kept = {name: cell for name, cell in given.items() if cell is not None or self._may_be_null(name)}
        dumped = self.adapter.dump_python(self.parse(kept), mode="json", by_alias=True)
        return [dumped.get(name, cell) for name, cell in given.items()]

    def _may_be_null(self, field: str) -> bool:
        schema = self.json_schema or {}
        return field in schema.get("required", ()) or {"type": "null"} in schema["properties"][field].get("anyOf", ())
