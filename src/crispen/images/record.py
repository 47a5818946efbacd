"""The note inside a result that says what made it, and from which file."""

import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from crispen.digests import digest

FORMAT = 1
ELEMENT = re.compile(rb"<crispen:record[^<>]*>(\{[^<]*\})</crispen:record>")
DESCRIPTION = re.compile(rb"<rdf:Description[^<>]*>\s*<crispen:record.*?</rdf:Description>", re.DOTALL)
EMPTY_XMP = (
    b'<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
    b"</rdf:RDF></x:xmpmeta>"
)
SEARCHED = 1 << 20

Record = dict[str, Any]


def make_record(settings: dict[str, Any], sources: Iterable[Path]) -> Record:
    """As it will be read back."""
    return json.loads(json.dumps({"format": FORMAT, **settings, "source": digest(sources)}))


def as_element(record: Record) -> bytes:
    text = json.dumps(record, separators=(",", ":")).replace("<", "\\u003c").replace("&", "\\u0026")
    return f'<crispen:record xmlns:crispen="urn:crispen">{text}</crispen:record>'.encode()


def in_xmp(record: Record, xmp: bytes | None = None) -> bytes:
    """An XMP packet with `record` in it, in place of any earlier one."""
    xmp = ELEMENT.sub(b"", DESCRIPTION.sub(b"", xmp)) if xmp and b"</rdf:RDF>" in xmp else EMPTY_XMP
    return xmp.replace(
        b"</rdf:RDF>", b'<rdf:Description rdf:about="">' + as_element(record) + b"</rdf:Description></rdf:RDF>", 1
    )


def record_in(content: bytes) -> Record | None:
    with suppress(ValueError):
        if found := ELEMENT.search(content):
            return json.loads(found[1])
    return None


def read_record(path: Path) -> Record | None:
    """Every format keeps it uncompressed near one end of the file, so no format needs parsing."""
    try:
        with path.open("rb") as file:
            found = record_in(file.read(SEARCHED))
            if not found and (size := file.seek(0, os.SEEK_END)) > SEARCHED:
                file.seek(size - SEARCHED)
                found = record_in(file.read())
        return found
    except OSError:
        return None
