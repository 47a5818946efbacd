"""Draw the demo's samples and put them through the simulators. Needs the train extra and fonts-dejavu."""

from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont

from crispen.learn.degrade import moire, optics, sensor
from crispen.learn.dice import Dice
from crispen.screen.geometry import frame, homography

SAMPLES = Path(__file__).parents[1] / "src/crispen/demo/samples"
NAVY, TEAL, ORANGE, INK = (24, 52, 98), (20, 150, 150), (235, 120, 40), (20, 20, 24)
POINTS = [
    "Tides follow the Moon, twice a day",
    "Spring tides come at new and full moon",
    "Neap tides fall a week after those",
]
SMALL_PRINT = [
    "The range is the height of high water above low water.",
    "A narrowing bay piles the water up as it comes in,",
    "so two ports 40 km apart can differ by metres.",
    "",
    "height = mean + amplitude * cos(2 * pi * t / 12.42)",
]


def slide() -> Image.Image:
    """Drawn at twice its size, for smooth lines."""
    image = Image.new("RGB", (3840, 2160), "white")
    draw = ImageDraw.Draw(image)

    def write(
        x: int, y: int, text: str, size: int, colour: tuple[int, int, int] = INK, face: str = "DejaVuSans"
    ) -> None:
        draw.text((x, y), text, colour, ImageFont.truetype(f"{face}.ttf", size))

    draw.rectangle((0, 0, 3840, 380), NAVY)
    write(160, 100, "Why the tide keeps changing", 150, (255, 255, 255), "DejaVuSans-Bold")
    for row, point in enumerate(POINTS):
        draw.ellipse((160, 600 + 210 * row, 205, 645 + 210 * row), ORANGE)
        write(250, 570 + 210 * row, point, 86)
    for row, line in enumerate(SMALL_PRINT):
        write(160, 1350 + 110 * row, line, 60, face="DejaVuSansMono" if "=" in line else "DejaVuSerif")
    for level in range(5):
        draw.line((2300, 620 + 280 * level, 3700, 620 + 280 * level), (200, 200, 205), 4)
        write(2170, 590 + 280 * level, f"{4 - level} m", 50)
    days = np.linspace(0, 1, 900)
    heights = np.cos(days * 75) * (0.62 + 0.33 * np.cos(days * 6.3))
    draw.line(list(zip(2300 + 1400 * days, 1180 - 560 * heights, strict=True)), TEAL, 12, joint="curve")
    write(2480, 1820, "New moon to full moon", 70)
    return image.resize((1920, 1080), Image.Resampling.LANCZOS)


def as_batch(pixels: np.ndarray) -> torch.Tensor:
    return torch.from_numpy(pixels.astype(np.float32)).permute(2, 0, 1)[None] / 255


def save(x: torch.Tensor, name: str, quality: int) -> None:
    Image.fromarray((x[0].clamp(0, 1) * 255).round().byte().permute(1, 2, 0).numpy()).save(
        SAMPLES / name, quality=quality
    )


def photo_of_monitor(shown: np.ndarray, dice: Dice) -> torch.Tensor:
    size, corners = (2048, 1152), np.array([[215.0, 95], [1850, 150], [1815, 1010], [180, 1040]])
    matrix = homography(frame((1920, 1080)), corners)
    scene = np.linspace([132, 118, 100], [70, 58, 48], size[1])[:, None].repeat(size[0], 1).astype(np.uint8)
    bezel = corners + np.array([[-38, -36], [34, -32], [34, 48], [-38, 52]])
    cv2.fillConvexPoly(
        scene, np.array([[900, 1040], [1130, 1040], [1150, 1152], [880, 1152]]), (34, 34, 36), cv2.LINE_AA
    )
    cv2.fillConvexPoly(scene, bezel.astype(np.int32), (18, 18, 21), cv2.LINE_AA)
    lit = as_batch(cv2.warpPerspective(np.full_like(shown, 255), matrix, size))
    x = as_batch(cv2.warpPerspective(shown, matrix, size, flags=cv2.INTER_CUBIC))
    rows, columns = torch.meshgrid(torch.linspace(-1, 1, size[1]), torch.linspace(-1, 1, size[0]), indexing="ij")
    x = (0.06 + x * torch.tensor([0.68, 0.72, 0.8]).view(3, 1, 1)) * (1 - 0.12 * (rows**2 + (columns - 0.2) ** 2))
    waves = 45 * (columns + 1.6) ** 2 + 30 * (rows + 0.4) ** 2 + torch.arange(3).view(3, 1, 1) * moire.TURN / 3
    x = (
        x
        * (1 + 0.045 * waves.cos())
        * (1 + 0.05 * (columns * 1900 + rows * 30).cos() + 0.04 * (rows * 1090 - columns * 40).cos())
    )
    x = optics.gaussian_blur(torch.lerp(as_batch(scene), x, lit), 0.9)
    return sensor.through_bayer(dice, sensor.add_noise(dice, x, 5))


def main() -> None:
    shown, dice = np.array(slide()), Dice([7])
    save(photo_of_monitor(shown, dice), "screen.jpg", 82)
    small = torch.nn.functional.avg_pool2d(optics.gaussian_blur(as_batch(shown), 1.0), 4)
    save(sensor.add_noise(dice, small, 3), "small.jpg", 75)


if __name__ == "__main__":
    main()
