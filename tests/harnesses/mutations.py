"""Every way in which one value of a JSON document can be missing or of the wrong type."""

WRONG = (None, True, -1, 1e308, "", "\ud83d\0", [], [None, [], {}], {}, {"type": []})


def mutations(value):
    yield from WRONG
    if isinstance(value, dict):
        for key in value:
            yield {k: v for k, v in value.items() if k != key}
            yield from ({**value, key: changed} for changed in mutations(value[key]))
    elif isinstance(value, list):
        for index, item in enumerate(value):
            yield from ([*value[:index], new, *value[index + 1 :]] for new in mutations(item))
