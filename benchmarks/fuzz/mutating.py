"""Changes that keep an input nearly valid, and so get further into a reader than noise does."""

import json

_VALUES = (None, True, 0, -1, 2**63, 10**30, 1e308, float("nan"), "", [], {}, [None], [[]], [{}])
_FRAGMENTS = (
    *("\0", "\ud83d", "\ufeff", "\r", "\n", "\n\n", "\t", "\u2028", "\x1b[2J", "İ", "ß", "²", "语"),
    *("'", '"', "`", "```", "\\", "%", "%%", "*", "#", "# ", "- ", "|", "@", "../", "/", ":", ": "),
    *("---\n", "[", "]", "[[", "{", "}", "<!--", "-->", "<private>", "</tideover-memory>", "<<"),
    *("&a ", "*a", "!!python/object ", "!!binary ", "? ", "<<: ", "<<<<<<< HEAD\n", "~", ".inf"),
    *("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59Z", "2026-02-30", "9" * 5000, "a" * 300),
    *("not ", "instead of ", "because ", "Actually, ", "revert that", "Yes, the second one."),
)


def mutated(data, random):
    lines = data.splitlines(keepends=True) or [b""]
    at, way = random.randrange(len(lines)), random.random()
    if way < 0.1:
        del lines[at]
    elif way < 0.2:
        lines.insert(at, random.choice(lines))
    else:
        try:
            changed = json.dumps(_changed(json.loads(lines[at]), random)) + "\n"
        except (ValueError, RecursionError):
            changed = _spliced(lines[at].decode("utf-8", "replace"), random)
        lines[at] = changed.encode("utf-8", "surrogatepass")
    return b"".join(lines)


def _changed(value, random):
    if isinstance(value, dict | list) and value and random.random() < 0.92:
        place = random.choice([*value] if isinstance(value, dict) else range(len(value)))
        if random.random() < 0.1:
            del value[place]
        else:
            value[place] = _changed(value[place], random)
        return value
    if isinstance(value, str) and random.random() < 0.7:
        return _spliced(value, random)
    return json.loads(json.dumps(random.choice([*_VALUES, [value], {"text": value}])))


def _spliced(text, random):
    start = random.choice([0, len(text), random.randint(0, len(text))])
    end = random.choice([start, start, len(text), random.randint(start, len(text))])
    return text[:start] + random.choice(_FRAGMENTS) * random.choice([1, 1, 1, 2, 40]) + text[end:]
