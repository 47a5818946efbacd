"""A small copy of a data folder, with all else that training would fetch or find on the system."""

import io
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from PIL import Image
from safetensors.torch import save_file

from crispen.errors import CrispenError, UsageError
from crispen.learn.content.fonts import SYSTEM_FONTS, find_fonts, font_weights
from crispen.learn.content.library import HELD_OUT, picture_files, read_picture
from crispen.learn.nets.features import feature_network, packed_file
from crispen.learn.recipe import Recipe
from crispen.learn.training.critics import PerceptualSpec

FONT_SHARE = 0.1
ESTIMATE_EVERY = 12


def _encoded(file: Path, quality: int) -> bytes:
    """WebP's deblocking leaves no grid that a network could learn to draw."""
    buffer = io.BytesIO()
    Image.fromarray(read_picture(file)).save(buffer, "WEBP", quality=quality, method=3)
    return buffer.getvalue()


def _size(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def _copy_features(data: Path, output: Path, recipes: Sequence[Recipe]) -> None:
    """Each network is cut off after the last layer that a recipe needs."""
    critics = [critic for one in recipes for critic in (*one.critics, *(one.ddgan.critics if one.ddgan else ()))]
    specs = [critic for critic in critics if isinstance(critic, PerceptualSpec)] if recipes else [PerceptualSpec(1)]
    for name in {spec.network for spec in specs}:
        layers = {layer for spec in specs if spec.network == name for layer in spec.layers}
        tensors = feature_network(name, tuple(sorted(layers)), data).state_dict()
        halved = {key: value.half() if value.is_floating_point() else value for key, value in tensors.items()}
        packed_file(output, name).parent.mkdir(parents=True, exist_ok=True)
        save_file(halved, packed_file(output, name))


def _copy_fonts(folder: Path, allowance: float) -> None:
    """Regular faces before the rest, and small files before large."""
    fonts = find_fonts(SYSTEM_FONTS)
    folder.mkdir(parents=True)
    for _, size, font in sorted(
        (-weight, font.stat().st_size, font) for weight, font in zip(font_weights(fonts), fonts, strict=True)
    ):
        if size <= allowance:
            shutil.copyfile(font, folder / font.name)
            allowance -= size


def _folders(data: Path, *names: str) -> list[Path]:
    return [parent / name for parent in (data, data / HELD_OUT) for name in names if (parent / name).is_dir()]


def make_pack(data: Path, output: Path, megabytes: float, recipes: Sequence[Recipe] = ()) -> str:
    """Photos and captures get the best quality that fits. The rest is copied as it is."""
    if output.exists():
        raise UsageError(f"{output} exists; a pack needs a new folder")
    files = [file for folder in _folders(data, "photos", "captures") for file in picture_files(folder)]
    _copy_features(data, output, recipes)
    if not (data / "fonts").is_dir():
        _copy_fonts(output / "fonts", FONT_SHARE * megabytes * 1e6)
    for folder in _folders(data, "screenshots", "sensor", "fonts"):
        shutil.copytree(folder, output / folder.relative_to(data), copy_function=shutil.copyfile)
    room = megabytes * 1e6 - _size(output)
    with ThreadPoolExecutor() as pool:
        for quality in range(96, 49, -2):
            sample = files[::ESTIMATE_EVERY]
            if sum(map(len, pool.map(_encoded, sample, [quality] * len(sample)))) * len(files) > room * len(sample):
                continue
            contents = list(pool.map(_encoded, files, [quality] * len(files)))
            if sum(map(len, contents)) <= room:
                break
        else:
            shutil.rmtree(output)
            raise CrispenError(f"{data} does not fit {megabytes:g} MB at a quality worth training on")
    for file, content in zip(files, contents, strict=True):
        target = output / file.relative_to(data).with_suffix(".webp")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(content)
    return f"wrote {output}: {_size(output) / 1e6:.1f} MB, with {len(files)} pictures at WebP quality {quality}"
