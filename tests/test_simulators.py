import io

import numpy as np
import pytest
import torch
from pictures import psnr, scene
from PIL import Image

from crispen.learn.content.captures import in_photo_tone, realigned
from crispen.learn.content.fonts import HAN_FAMILIES, SYSTEM_FONTS, find_fonts
from crispen.learn.content.library import Library, read_picture
from crispen.learn.content.signs import render_sign
from crispen.learn.degrade import optics, sensor
from crispen.learn.degrade.camera import CameraSpec
from crispen.learn.degrade.jpeg import jpeg
from crispen.learn.degrade.screen import photograph_screen
from crispen.learn.dice import Dice
from crispen.learn.recipe import PACKAGED, load_recipe
from crispen.learn.training.feed import make_feed


def batch(pixels):
    return torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255


def levels(x):
    return x[0].permute(1, 2, 0).numpy() * 255


@pytest.mark.parametrize("name", [file.stem for file in sorted(PACKAGED.glob("*.toml"))])
def test_every_recipe_makes_pairs_that_fit_its_network(data, name):
    recipe = load_recipe(name, ["batch = 2", "content.page_count = 8"])
    feeds = [make_feed(recipe, Library(data, recipe.content, torch.device("cpu"), held_out=False)) for _ in range(2)]
    feeds[0].batch(0)
    (inputs, targets, _), again = (feed.batch(70) for feed in feeds)
    assert torch.equal(inputs, again.inputs)
    assert 0 <= inputs.min() <= inputs.max() <= 1
    assert recipe.network.build()(inputs).shape == targets.shape


@pytest.mark.parametrize(("quality", "subsample"), [(30, True), (75, True), (90, False)])
def test_jpeg_matches_libjpeg(quality, subsample):
    pixels, file = scene(96, 64), io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality, subsampling=2 * subsample)
    real, ours = (
        np.array(Image.open(file)),
        levels(jpeg(batch(pixels), torch.full((1, 1, 1, 1), float(quality)), subsample)),
    )
    assert psnr(ours, real) > psnr(pixels, real) + 3


def test_the_mosaic_keeps_flat_colour_and_aliases_fine_stripes():
    flat = torch.tensor([0.2, 0.5, 0.7]).view(1, 3, 1, 1).expand(1, 3, 16, 16)
    assert torch.allclose(sensor.through_bayer(Dice([0]), flat), flat, atol=1e-5)
    stripes = (torch.arange(16) % 2).float().expand(1, 3, 16, 16)
    assert sensor.through_bayer(Dice([0]), stripes).std(1).mean() > 0.1


@pytest.mark.parametrize(
    "simulate",
    [
        CameraSpec().photograph,
        CameraSpec(rough=0.5, grainy=0.5).photograph,
        lambda dice, x: photograph_screen(dice, x, 1.3),
    ],
)
def test_simulators_do_not_shift_the_picture(simulate):
    line = (torch.arange(128) - 63.5) / 12
    blob = (0.1 + 0.7 * torch.exp(-(line**2 + line[:, None] ** 2) / 2)).expand(8, 3, 128, 128)
    mean = sum(optics.resize(simulate(Dice([seed]), blob), 128).mean((0, 1)) for seed in range(20)) / 20
    weights = (mean - 0.2).clamp(min=0)
    assert abs((weights * line).sum() / weights.sum() * 12) < 0.1
    assert abs((weights.T * line).sum() / weights.sum() * 12) < 0.1


@pytest.mark.parametrize("seed", range(6))
def test_roughening_touches_edges_alone(seed):
    ramp = ((torch.arange(32) - 16 + 0.2 * torch.arange(32)[:, None]) / 3).clamp(0.2, 0.8).expand(4, 3, 32, 32)
    change = (sensor.roughen(Dice([seed]), ramp) - ramp).abs()
    assert change.max() > 0.01
    assert change[..., :6].max() == change[..., -6:].max() == 0


def test_a_capture_is_matched_in_place_and_tone():
    shown = scene(280, 280)
    photo = (np.roll(shown, (1, 2), (0, 1)) * [0.6, 0.7, 0.85] + 25).astype(np.uint8)
    assert psnr(in_photo_tone(realigned(shown, photo), photo)[8:-8, 8:-8], photo[8:-8, 8:-8]) > 38


@pytest.mark.parametrize("seed", range(12))
def test_a_sign_fills_its_picture_at_any_slant(seed):
    han_fonts = find_fonts(SYSTEM_FONTS, HAN_FAMILIES) if seed % 2 else []
    sign, again = (render_sign(Dice([seed]), 24, [], han_fonts) for _ in range(2))
    assert np.array_equal(sign, again)
    assert sign.std((0, 1)).max() > 3
    assert sign.max(2).min() > 0


def test_the_benchmarks_fonts_are_never_trained_on(tmp_path):
    for name in ("LiberationSans-Regular.ttf", "Arimo-Regular.ttf", "DejaVuSans.ttf"):
        (tmp_path / name).touch()
    assert [font.name for font in find_fonts(tmp_path)] == ["DejaVuSans.ttf"]


def test_a_training_picture_of_16_bits_is_not_clipped(tmp_path):
    Image.fromarray(np.full((8, 8), 100 * 257, np.uint16)).save(tmp_path / "a.png")
    assert np.array_equal(read_picture(tmp_path / "a.png"), np.full((8, 8, 3), 100))
