"""What the web app makes from finished work: pictures that a browser can show, a zip, a PDF."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from crispen.images.header import read_header
from crispen.images.picture import to_vips
from crispen.images.resample import fitted
from crispen.images.view import encoded, view_file
from crispen.screen import deck
from crispen.screen.flatten import flatten
from crispen.web.desk import Order

LONGEST_PREVIEW = 4096  # `fitted` leaves up to twice this
Finished = tuple[Order, Path]


def preview(path: Path) -> tuple[bytes, str]:
    """Upright sRGB, with its media type. Small pictures get enlarged on the page, where JPEG's own flaws would show."""
    return _for_browser(fitted(view_file(path), LONGEST_PREVIEW))


def _for_browser(pixels: np.ndarray) -> tuple[bytes, str]:
    return (encoded(pixels), "image/png") if pixels.size < 1e7 else (encoded(pixels, ".jpg"), "image/jpeg")


def before(order: Order, result: Path) -> tuple[bytes, str]:
    """The input, cropped as the result was, so that the two line up under the slider."""
    assert order.outcome
    source, corners, shape = order.outcome.input, order.outcome.facts.get("corners"), read_header(result).shape
    if corners is None:
        return preview(source)
    return _for_browser(flatten(view_file(source), np.array(corners), (shape.width, shape.height)))


def write_zip(finished: Sequence[Finished], path: Path) -> None:
    uses = Counter[str]()
    with ZipFile(path, "w") as archive:
        for order, result in finished:
            name = order.file_name(result)
            uses[name.casefold()] += 1
            number = uses[name.casefold()]
            archive.write(
                result, name if number == 1 else f"{name.removesuffix(result.suffix)}-{number}{result.suffix}"
            )


def write_pdf(finished: Sequence[Finished], path: Path) -> None:
    photos = [order.photos[0] for order, _ in finished]
    places = deck.shooting_order([photo.header for photo in photos], [photo.name for photo in photos])
    deck.bind([deck.make_page(to_vips(view_file(finished[place][1]))) for place in places], path)
