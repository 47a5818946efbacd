"""Strips of pixels, made on demand, as a libvips image, so that a result is never held whole."""

import os
import struct
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
import pyvips

from crispen.images.picture import interpretation

SNIFFED = 16_384  # libvips may read this much to tell the format, and then read it again


def _tiff_header(width: int, height: int, channels: int, dtype: np.dtype) -> bytes:
    """libvips's wheels read raw pixels from a callback only as a TIFF: here a BigTIFF with one plain strip."""
    size = width * height * channels * dtype.itemsize
    start = 16 + 8 + 9 * 20 + 8
    tags = {256: width, 257: height, 258: 8 * dtype.itemsize, 259: 1, 262: 2 if channels == 3 else 1}
    tags |= {273: start, 277: channels, 278: height, 279: size}
    entries = b"".join(struct.pack("<HHQQ", tag, 16, 1, value) for tag, value in tags.items())
    return struct.pack("<2sHHHQQ", b"II", 43, 8, 0, 16, len(tags)) + entries + bytes(8)


class _Pipe:
    """The header can be read at will, and the pixels once, in order. The next strip is made while one is read."""

    def __init__(self, header: bytes, size: int, strips: Iterator[np.ndarray], maker: ThreadPoolExecutor) -> None:
        self.header, self.length, self.strips, self.maker = header, len(header) + size, strips, maker
        self.position, self.strip_start, self.strip = 0, len(header), memoryview(b"")
        self.coming: Future[np.ndarray | None] | None = None
        self.error: BaseException | None = None

    def _order(self) -> "Future[np.ndarray | None]":
        return self.maker.submit(lambda: next(self.strips, None))

    def seek(self, offset: int, whence: int) -> int:
        self.position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self.position, os.SEEK_END: self.length}[whence]
        return self.position

    def read(self, most: int) -> bytes | memoryview:
        try:
            data = self.header[self.position :][:most] or self._pixels()[:most]
        except BaseException as error:  # it cannot pass through C, and is raised again on the other side
            self.error, data = self.error or error, b""
        self.position += len(data)
        if len(data) and self.position == self.length and self.length > SNIFFED:
            self.let_go()
        return data

    def let_go(self) -> None:
        """Or a stack would hold a thread and a strip for every page."""
        self.strip, self.strip_start, self.coming = memoryview(b""), self.length, None
        self.maker.shutdown(wait=False)

    def _pixels(self) -> memoryview:
        while self.strip_start + len(self.strip) <= self.position < self.length:
            strip = (self.coming or self._order()).result()
            assert strip is not None, "fewer strips than the image needs"
            self.coming = self._order()
            self.strip_start, self.strip = (
                self.strip_start + len(self.strip),
                np.ascontiguousarray(strip).data.cast("B"),
            )
        assert self.position >= self.strip_start, "a stream cannot be read twice"
        return self.strip[self.position - self.strip_start :]


@contextmanager
def streamed(
    strips: Iterator[np.ndarray], width: int, height: int, channels: int, dtype: np.dtype
) -> Iterator[pyvips.Image]:
    """A grey or RGB image that can be read once, from top to bottom, inside the block."""
    with ThreadPoolExecutor(1) as maker:
        pipe = _Pipe(
            _tiff_header(width, height, channels, dtype), width * height * channels * dtype.itemsize, strips, maker
        )
        source = pyvips.SourceCustom()
        source.on_read(pipe.read)
        source.on_seek(pipe.seek)
        try:
            image = pyvips.Image.tiffload_source(source, access="sequential", fail_on="error", unlimited=True)
            yield image.copy(interpretation=interpretation(channels, dtype), xres=72 / 25.4, yres=72 / 25.4)
        finally:
            pipe.let_go()
            if pipe.error:
                raise pipe.error
