"""JSON Schema and OpenAPI, as lines for the snapshot."""


def routes(document):
    models = document["components"]["schemas"]
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            route = f"route {method.upper()} {path}"
            for each in operation.get("parameters", ()):
                yield f"{route}: takes {each['name']} in the {each['in']}"
                if each.get("required"):
                    yield f"{route}: needs {each['name']}"
            yield from taken(route, _body(operation.get("requestBody", {})), models)
            for code, answer in operation["responses"].items():
                if code < "4":
                    yield f"{route}: answers {code}"
                    yield from _given(route, _body(answer), models)
    yield from _given("route refusal", models["Refusal"], models)


def taken(thing, schema, models):
    for path, spec, is_needed in _properties(schema, models):
        for kind in _kinds(spec):
            yield f"{thing}: takes {path} ({kind})"
        if is_needed:
            yield f"{thing}: needs {path}"


def _given(thing, schema, models):
    for path, spec, _ in _properties(schema, models):
        kinds = (each.get("type", "object") for each in spec.get("anyOf", [spec]))
        yield f"{thing}: gives {path} ({' or '.join(kinds)})"


def _body(message):
    return message.get("content", {}).get("application/json", {}).get("schema", {})


def _properties(schema, models, prefix=""):
    if "$ref" in schema:
        schema = models[schema["$ref"].rpartition("/")[2]]
    if "items" in schema:
        yield from _properties(schema["items"], models, f"{prefix.rstrip('.')}[].")
    for name, spec in schema.get("properties", {}).items():
        yield prefix + name, spec, name in schema.get("required", ())
        yield from _properties(spec, models, f"{prefix}{name}.")


def _kinds(spec):
    """One for each choice, so that a further choice is an addition."""
    for each in spec.get("anyOf", [spec]):
        yield from map(repr, each["enum"]) if "enum" in each else [each.get("type", "object")]
