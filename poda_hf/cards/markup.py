"""Users' labels and sentences, written so that YAML, Markdown and HTML all take them for text."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

import yaml

from poda_hf.spans import Record, in_reading_order

# Markup, mathematics and what would start a link. An underscore inside a word is harmless.
_ACTIVE = re.compile(r"[\\`*\[\]<>&|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=\S)|(?<=www)\.", re.IGNORECASE)


class Markup(str):
    """Needs no more escaping."""


def as_text(value: object) -> Markup:
    """Character references mean the same in a paragraph, a table's cell and an HTML block."""
    if isinstance(value, Markup):
        return value
    one_line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]", " ", str(value))
    return Markup(_ACTIVE.sub(lambda match: f"&#{ord(match[0])};", one_line))


def as_python(text: str) -> Markup:
    """A string literal that cannot end the code block around it."""
    literal = repr(text).replace("`", r"\x60")
    return Markup(literal if '"' in text else f'"{literal[1:-1]}"')


def highlighted(record: Record) -> Markup:
    """With brackets, which show nesting and survive a renderer that drops the tags."""
    marks: dict[int, list[str]] = defaultdict(list)
    for entity in in_reading_order(record["entities"]):
        marks[entity["start"]].append("<mark>[<b>")
        marks[entity["end"]].insert(0, f"</b> <sub>{as_text(entity['label'])}</sub>]</mark>")
    pieces, position = [], 0
    for offset in sorted(marks):
        pieces += [as_text(record["text"][position:offset]), *marks[offset]]
        position = offset
    return Markup(f"<p>{''.join(pieces)}{as_text(record['text'][position:])}</p>")


class _Dumper(yaml.SafeDumper):
    def represent_str(self, data: str) -> yaml.ScalarNode:
        # Only double quotes keep a line break on one line, where it cannot end the header.
        return self.represent_scalar("tag:yaml.org,2002:str", data, None if data.isprintable() else '"')


_Dumper.add_representer(str, _Dumper.represent_str)


def front_matter(header: Mapping[str, Any]) -> str:
    text = yaml.dump(dict(header), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=math.inf)
    return f"---\n{text}---\n\n"
