"""Render what screens show and scanners see: documents, slides, code, dashboards and line art."""

import colorsys
from collections.abc import Callable, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw

from crispen.learn.content.fonts import font_weights, load_font
from crispen.learn.dice import Dice

Box = tuple[int, int, int, int]
Colour = tuple[int, int, int]
PROSE = "eeeeeeetttttaaaaaooooiiiinnnnsssshhhrrrrdddlllccuummwwffggyyppbvkjxqz"
MIXED = "abcdefghijklmnopqrstuvwxyz" * 2 + "ABCDEFGHIJKLMNOPQRSTUVWXYZ" + "0123456789" * 2
CODE = PROSE + "_.,()[]{}=:;<>/*+-#\"'0123456789"


class Page:
    """A canvas with a light or dark theme and a size of body text."""

    def __init__(self, dice: Dice, size: tuple[int, int], text_size: int, fonts: Sequence[Path]) -> None:
        self.dice, self.text_size, self.fonts = dice, text_size, list(fonts)
        self.dark = dice.chance(0.28)
        if self.dark:
            self.paper = self.colour(dice.pick([0, 0.2, 0.7]), dice.between(0, 0.25))
            self.ink = self.colour(0.05, dice.between(0.8, 1))
        else:
            self.paper = (255, 255, 255) if dice.chance(0.7) else self.colour(0.12, dice.between(0.88, 1))
            self.ink = self.colour(0.3, dice.pick([0, 0, 0.13, 0.25, 0.42]))
        self.accents = [
            self.colour(0.9, dice.between(0.7, 1) if self.dark else dice.between(0.4, 0.95), 0.4) for _ in range(4)
        ]
        self.image = Image.new("RGB", size, self.paper)
        self.draw = ImageDraw.Draw(self.image)

    def colour(self, most_saturation: float, value: float, least_saturation: float = 0) -> Colour:
        saturation = self.dice.between(least_saturation, most_saturation)
        red, green, blue = (round(255 * c) for c in colorsys.hsv_to_rgb(self.dice.between(0, 1), saturation, value))
        return red, green, blue

    def tint(self, amount: float) -> Colour:
        red, green, blue = (
            round(paper + amount * (ink - paper)) for paper, ink in zip(self.paper, self.ink, strict=True)
        )
        return red, green, blue

    def text(self, box: Box, size: float, alphabet: str, inks: Sequence[Colour], ragged: bool = False) -> None:
        """Fill `box` with lines of random words, so that no language can be learned and guessed."""
        dice, (left, top, right, bottom), size = self.dice, box, max(7, round(size))
        font = load_font(dice.pick(self.fonts, font_weights(self.fonts)) if self.fonts else None, size)
        leading = round(size * dice.between(1.15, 1.7))
        for y in range(top, bottom - size, leading):
            x = left + (dice.below(4) * size if ragged else 0)
            end = x + (right - x) * (dice.between(0.3, 1) if ragged or dice.chance(0.1) else 1)
            while True:
                word = "".join(alphabet[index] for index in dice.host.integers(len(alphabet), size=2 + dice.below(7)))
                word = (word.capitalize() if dice.chance(0.12) else word) + dice.pick("          ,.").strip() + " "
                if x + (width := round(font.getlength(word))) > end:
                    break
                self.draw.text((x, y), word, font=font, fill=dice.pick(inks))
                x += width

    def strokes(self, box: Box, paint: Callable[[np.ndarray], None]) -> None:
        """Let OpenCV paint inside `box`, since Pillow does not smooth lines."""
        patch = np.array(self.image.crop(box))
        paint(patch)
        self.image.paste(Image.fromarray(patch), box)

    def chart(self, box: Box) -> None:
        dice, thickness = self.dice, max(1, self.text_size // 12)

        def paint(patch: np.ndarray) -> None:
            height, width = patch.shape[:2]
            patch[:: max(8, height // 5)] = self.tint(0.2)
            xs, bars = np.linspace(0, width, 6 + dice.below(24)), dice.chance(0.4)
            for accent in self.accents[: 1 + dice.below(3)]:
                walk = dice.between(0.2, 0.8) + dice.host.normal(0, 0.08, len(xs)).cumsum()
                points = np.column_stack([xs, walk.clip(0.05, 0.95) * height]).astype(np.int32)
                for x, y in points if bars else []:
                    patch[y:, x : x + round(0.7 * xs[1])] = accent
                if not bars:
                    cv2.polylines(patch, [points], False, accent, thickness + dice.below(2), cv2.LINE_AA)

        self.strokes(box, paint)

    def shapes(self, box: Box) -> None:
        dice = self.dice

        def paint(patch: np.ndarray) -> None:
            extent = np.array(patch.shape[1::-1])
            for _ in range(6 + dice.below(30)):
                centre, radii = dice.host.random(2) * extent, (dice.host.random(2) ** 2 * extent / 3 + 3).astype(int)
                step = dice.pick([4, 4, 60, 90, 120])
                outline = cv2.ellipse2Poly(
                    [int(8 * c) for c in centre], [8 * int(r) for r in radii], dice.below(180), 0, 360, step
                )
                points = [np.asarray(outline, np.int32)]
                if dice.chance(0.5):
                    cv2.fillPoly(patch, points, dice.pick([*self.accents, self.paper]), cv2.LINE_AA, 3)
                if dice.chance(0.8):
                    cv2.polylines(
                        patch, points, True, self.ink, 1 + dice.below(1 + self.text_size // 6), cv2.LINE_AA, 3
                    )

        self.strokes(box, paint)

    def table(self, box: Box) -> None:
        left, top, right, bottom = box
        column = self.text_size * (5 + self.dice.below(4))
        for x in range(left, right, column):
            self.draw.line((x, top, x, bottom), self.tint(0.3))
            self.text((x + 4, top + 2, min(right, x + column), bottom), self.text_size, "0123456789", [self.ink])

    def panel(self, box: Box, photos: Sequence[np.ndarray]) -> None:
        """One block of content, of any sort."""
        sort = self.dice.pick(["text", "chart", "shapes", "table", "photo"], [4, 2, 1, 1, 1.5 if photos else 0])
        if sort == "text":
            self.text(box, self.text_size, self.dice.pick([PROSE, MIXED]), [self.ink], self.dice.chance(0.4))
        elif sort == "photo":
            self.image.paste(Image.fromarray(self.dice.pick(photos)).resize((box[2] - box[0], box[3] - box[1])), box)
        else:
            {"chart": self.chart, "shapes": self.shapes, "table": self.table}[sort](box)


def render_page(
    dice: Dice, size: tuple[int, int], text_size: int, fonts: Sequence[Path], photos: Sequence[np.ndarray] = ()
) -> np.ndarray:
    """A random page as 8-bit RGB."""
    page, (width, height) = Page(dice, size, text_size, fonts), size
    gap = round(min(size) * dice.between(0.02, 0.08))
    body = (gap, gap, width - gap, height - gap)
    layout = dice.pick(["document", "code", "slide", "dashboard", "art"], [4, 1.5, 2.5, 1.5, 1])
    if layout == "document":
        for top in range(gap, height - gap, paragraph := (height - 2 * gap) // (1 + dice.below(3)) + 1):
            page.text((gap, top, width - gap, top + paragraph), text_size, dice.pick([PROSE, MIXED]), [page.ink])
    elif layout == "code":
        page.text(body, text_size, CODE, [page.ink, page.ink, *page.accents], ragged=True)
    elif layout == "art":
        page.shapes((0, 0, width, height))
    else:
        title, banner = min(round(text_size * 3.2), height // 4), dice.chance(0.5)
        page.draw.rectangle((0, 0, width, title), page.accents[0] if banner else page.tint(dice.pick([0, 0.08])))
        page.text((gap, title // 6, width - gap, title), title * 0.5, PROSE, [page.paper if banner else page.ink])
        columns, rows = (1 + dice.below(2), 1) if layout == "slide" else (2 + dice.below(2), 2)
        cell_width, cell_height = (width - gap) // columns, (height - title - gap) // rows
        for column, row in np.ndindex(columns, rows):
            x, y = gap + column * cell_width, title + gap + row * cell_height
            box = (x, y, x + cell_width - gap, y + cell_height - gap)
            if layout == "dashboard":
                page.draw.rounded_rectangle((x - 4, y - 4, box[2] + 4, box[3] + 4), 6, page.tint(0.04), page.tint(0.2))
            page.panel(box, photos)
    return np.array(page.image)
