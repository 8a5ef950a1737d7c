"""A JSON array of objects, as JSON Lines."""

import codecs
import json
import re
from collections.abc import Iterator

from slr_cli.errors import InputError
from slr_cli.reading import limits

BETWEEN = re.compile(r"[\s,]*")


def array_as_lines(pieces: Iterator[bytes]) -> Iterator[bytes]:
    """Each object on a line of its own, so that a line's number is its object's."""
    decoder, text, count, is_open = json.JSONDecoder(), "", 0, False
    for piece in codecs.iterdecode(pieces, "utf-8", "replace"):
        text, position, lines = text + piece, 0, []
        while (start := BETWEEN.match(text, position).end()) < len(text):  # type: ignore[union-attr]
            if text[start] == ("]" if is_open else "["):
                position, is_open = start + 1, not is_open
                continue
            try:
                _, position = decoder.raw_decode(text, start)
            except (ValueError, RecursionError):
                break  # the rest of it may be in the next piece
            lines.append(text[start:position].replace("\n", " ").replace("\r", " ") + "\n")
        text, count = text[position:], count + len(lines)
        yield "".join(lines).encode()
        if len(text) > limits.RECORD_BYTES:
            break
    if is_open or text.strip():
        raise InputError(f"this JSON array is cut off or damaged after {count:,} objects; mend it, or get a fresh copy")
