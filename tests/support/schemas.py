"""A value that fits a JSON schema and says nothing, as a model that is held to one might give."""

BOUNDS = ("minimum", "maximum")
FORMATS = {"date": "1970-01-01", "date-time": "1970-01-01T00:00:00Z"}


def blank(schema):
    """The schema is one that `simplify` has made: it has no references and no unions."""
    kind = schema.get("type")
    if schema.get("nullable") or kind == "null":
        return None
    if schema.get("enum"):
        return schema["enum"][0]
    if kind == "object" or "properties" in schema:
        fields = schema.get("properties", {})
        return {name: blank(fields.get(name, {})) for name in schema.get("required", ())}
    if kind == "array":
        return [blank(schema["items"]) for _ in range(schema.get("minItems", 0))]
    if kind in ("integer", "number"):
        low, high = (schema.get(end, schema.get(f"exclusive{end.title()}")) for end in BOUNDS)
        if low is None or high is None:
            return low + 1 if low is not None else min(0, (1 if high is None else high) - 1)
        return (low + high) / 2 if kind == "number" else int(low + high) // 2
    if kind == "boolean":
        return False
    return FORMATS.get(schema.get("format"), "-" * schema.get("minLength", 0))
