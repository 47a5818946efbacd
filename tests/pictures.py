"""Test pictures, and ways to compare them."""

import struct
import zlib
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from crispen.screen.geometry import frame, homography


def scene(width=40, height=24, seed=0):
    """Smooth colours with a few sharp shapes, and no symmetry."""
    random = np.random.default_rng(seed)
    pixels = cv2.resize(random.integers(50, 206, (3, 4, 3), np.uint8), (width, height), interpolation=cv2.INTER_LINEAR)
    for _ in range(width * height // 400):
        centre = (int(random.integers(width)), int(random.integers(height)))
        cv2.circle(pixels, centre, int(random.integers(3, 9)), random.integers(30, 226, 3).tolist(), -1, cv2.LINE_AA)
    return pixels


def page(width=640, height=360, seed=0, title="Quarterly report", size=18):
    random, image = np.random.default_rng(seed), Image.new("RGB", (width, height), "white")
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 0, width, 3 * size), (30, 70, 140))
    draw.text((size, size // 2), title, "white", ImageFont.load_default(1.6 * size))
    for y in range(4 * size, height - size, 3 * size // 2):
        words = [
            "".join(random.choice(list("abcdeghkmnoprstu"), random.integers(3, 8))) for _ in range(width // size // 4)
        ]
        draw.text((size, y), " ".join(words), "black", ImageFont.load_default(size))
    return np.array(image)


def on_monitor(shown, corners, size=(960, 720)):
    """`shown` in a dark bezel against a wall."""
    corners = np.array(corners, float)
    photo = np.linspace([150, 135, 115], [95, 80, 65], size[1])[:, None].repeat(size[0], 1).astype(np.uint8)
    bezel = corners.mean(0) + (corners - corners.mean(0)) * [1.06, 1.11]
    cv2.fillConvexPoly(photo, bezel.round().astype(np.int32), (20, 20, 22), cv2.LINE_AA)
    matrix = homography(frame(shown.shape[1::-1]) - 0.5, corners - 0.5)
    lit = cv2.warpPerspective(np.ones(shown.shape, np.float32), matrix, size)
    warped = cv2.warpPerspective(shown, matrix, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    return (photo * (1 - lit) + warped * lit).round().astype(np.uint8)


def photographed(shown, seed=0, noise=4, gain=1.0):
    """With blur, colour bands and noise."""
    random, (rows, columns) = np.random.default_rng(seed), np.indices(shown.shape[:2])
    phase = (columns * random.uniform(0.15, 0.3) + rows * random.uniform(-0.15, 0.15))[..., None] + [0, 2.1, 4.2]
    light = cv2.GaussianBlur(shown * np.float32(gain), (0, 0), 0.8) * (1 + 0.05 * np.cos(phase))
    return (light + random.normal(0, noise, shown.shape)).clip(0, 255).round().astype(np.uint8)


def save(pixels, path, **options):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(pixels).save(path, **options)
    return Path(path)


def load(path, mode="RGB"):
    with Image.open(path) as image:
        return np.array(image.convert(mode))


def png_that_claims(width, height):
    content = bytearray(save(scene(), "a.png").read_bytes())
    content[16:24] = struct.pack(">II", width, height)
    content[29:33] = struct.pack(">I", zlib.crc32(content[12:29]))
    Path("a.png").write_bytes(content)
    return "a.png"


def contents(folder, pattern="*"):
    return {file.relative_to(folder): file.read_bytes() for file in Path(folder).rglob(pattern) if file.is_file()}


def gap(result, original):
    """Mean difference in levels, once `result` is reduced to the size of `original`."""
    reduced = cv2.resize(np.float32(result), original.shape[1::-1], interpolation=cv2.INTER_AREA)
    return np.abs(reduced - original).mean()


def psnr(a, b):
    return 10 * np.log10(255**2 / (np.mean((np.float32(a) - b) ** 2) + 1e-9))


def leaves(side, seed=0):
    """Discs of all sizes over each other, which have a photograph's statistics."""
    random, pixels = np.random.default_rng(seed), np.full((side, side, 3), 128, np.uint8)
    for radius in np.sort(4 / np.sqrt(random.uniform(0.001, 1, side * side // 150)))[::-1]:
        colour = (random.integers(30, 200) + random.integers(0, 40, 3)).tolist()
        cv2.circle(pixels, random.integers(0, side, 2).tolist(), int(radius), colour, -1, cv2.LINE_AA)
    return pixels


def through_lens(kernel, side=128, seed=0, noise=0):
    """`leaves`, four times smaller, by the definition of a kernel."""
    blurred = cv2.filter2D(np.float32(leaves(4 * side, seed)), -1, kernel[::-1, ::-1])
    small = sum(blurred[y::4, x::4] for y in (1, 2) for x in (1, 2)) / 4
    return (small + np.random.default_rng(seed).normal(0, noise, (side, side, 1))).clip(0, 255).round().astype(np.uint8)
