"""Render the made things in photographs: lettering, railings, wires and shapes, seen at a slant in uneven light."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from crispen.learn.content.fonts import load_font
from crispen.learn.content.pages import MIXED, PROSE, Page
from crispen.learn.dice import Dice

SIDE, FINER = 384, 2
CANVAS = 1280  # holds the view at any angle
HAN = b"".join(bytes([row, cell]) for row in range(0xB0, 0xD7) for cell in range(0xA1, 0xFF)).decode("gb2312")
"""The common Chinese characters, whose strokes lie closer than any Latin letter's."""


def _characters(page: Page, font_file: Path) -> None:
    dice, size = page.dice, round(page.text_size * 1.3)
    font, bold = load_font(font_file, size), dice.below(1 + size // 40)
    for y in range(0, CANVAS, round(size * dice.between(1.1, 1.5))):
        line = "".join(HAN[index] for index in dice.host.integers(len(HAN), size=CANVAS // size + 1))
        page.draw.text((0, y), line, page.ink, font, stroke_width=bold)


def _railings(page: Page) -> None:
    dice = page.dice
    for upright in dice.shuffled([True, False, dice.chance(0.5)])[: dice.pick([1, 1, 2, 3])]:
        period, colour = dice.log_between(16, dice.pick([48, 240])), dice.pick([page.ink, page.tint(0.4)])
        width = period * dice.between(0.08, 0.6)
        for start in np.arange(dice.between(0, period), CANVAS, period):
            bar = (start, 0, start + width, CANVAS) if upright else (0, start, CANVAS, start + width)
            page.draw.rectangle(bar, colour)


def _leaves(page: Page) -> None:
    """Shapes that hide one another, at every size, as in the dead-leaves model of natural scenes."""
    dice, hue = page.dice, np.array(page.colour(0.9, 1))

    def paint(patch: np.ndarray) -> None:
        for radius in np.geomspace(240, 12, 60 + dice.below(300)):
            axes = round(radius), round(radius * dice.log_between(0.08, 1))
            colour = (hue + dice.host.normal(0, 25, 3)).clip(0, 255) * dice.between(0.05, 1)
            centre = dice.below(CANVAS), dice.below(CANVAS)
            outline = cv2.ellipse2Poly(centre, axes, dice.below(180), 0, 360, dice.pick([6, 6, 6, 90]))
            cv2.fillPoly(patch, [np.asarray(outline, np.int32)], colour.tolist())

    page.strokes((0, 0, CANVAS, CANVAS), paint)


def _wires(page: Page) -> None:
    """Cables, joints and drawn outlines: lines too thin for the camera to resolve, bold or faint, over plain areas."""
    dice = page.dice

    def arc(least_radius: float) -> list[np.ndarray]:
        radius, bend = dice.log_between(least_radius, 8000), dice.log_between(0.4, 1)
        angles = np.linspace(-1, 1, 80) * min(np.pi, dice.log_between(150, 1200) / radius)
        points = radius * (np.sin(angles) + 1j * bend * (1 - np.cos(angles))) * np.exp(1j * dice.between(0, 2 * np.pi))
        return [(8 * (np.column_stack([points.real, points.imag]) + dice.host.random(2) * CANVAS)).astype(np.int32)]

    def paint(patch: np.ndarray) -> None:
        for _ in range(25):
            colour = np.array(page.tint(dice.between(0, contrast))) + dice.host.normal(0, 30 * contrast, 3)
            cv2.fillPoly(patch, arc(100), colour.tolist(), cv2.LINE_AA, 3)
        for _ in range(15 + dice.below(45)):
            ink, width = page.tint(min(1, 2 * contrast) * dice.between(0.6, 1)), round(dice.log_between(2, 11))
            cv2.polylines(patch, arc(40), False, ink, width, cv2.LINE_AA, 3)

    contrast = dice.log_between(0.1, 0.6)
    page.strokes((0, 0, CANVAS, CANVAS), paint)


def _seen(dice: Dice, canvas: np.ndarray) -> np.ndarray:
    angle = dice.between(0, 2 * np.pi) if dice.chance(0.4) else dice.host.normal(0, 0.1)
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * SIDE * FINER
    view = (square - square.mean() + dice.host.uniform(-60, 60, (4, 2))) @ turn + CANVAS / 2
    warp = cv2.getPerspectiveTransform(view.astype(np.float32), square)
    fine = cv2.warpPerspective(canvas, warp, (SIDE * FINER,) * 2)
    picture = cv2.resize(fine, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    light = cv2.resize(dice.host.normal(1, 0.07, (4, 4, 1)), (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)[..., None]
    return cv2.convertScaleAbs(picture * light * dice.between(0.4, 0.95) + dice.between(0, 25))


def render_sign(dice: Dice, text_size: int, fonts: Sequence[Path], han_fonts: Sequence[Path]) -> np.ndarray:
    """A random one as 8-bit RGB."""
    page = Page(dice, (CANVAS, CANVAS), round(FINER * text_size * dice.between(1, 1.8)), fonts)
    if dice.chance(0.5):
        values = dice.shuffled([dice.between(0.05, 0.5), dice.between(0.65, 1)])
        page.paper, page.ink = (page.colour(dice.pick([0.2, 1]), value) for value in values)
        page.draw.rectangle((0, 0, CANVAS, CANVAS), page.paper)
    shares = {"letters": 2, "characters": 2.5 * bool(han_fonts), "railings": 3, "shapes": 1, "leaves": 2, "wires": 4}
    sort = dice.pick(list(shares), list(shares.values()))
    if sort == "letters":
        page.text((0, 0, CANVAS, CANVAS), page.text_size, dice.pick([PROSE, MIXED]), [page.ink])
    elif sort == "characters":
        _characters(page, dice.pick(han_fonts))
    elif sort == "shapes":
        page.shapes((0, 0, CANVAS, CANVAS))
    else:
        {"railings": _railings, "leaves": _leaves, "wires": _wires}[sort](page)
    return _seen(dice, np.array(page.image))
