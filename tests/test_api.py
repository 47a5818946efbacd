from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import gap, load, save, scene
from PIL import Image

import crispen


@given(st.integers(1, 30), st.integers(1, 30), st.sampled_from([(), (1,), (2,), (3,), (4,)]),
       st.sampled_from([np.uint8, np.uint16, np.float32]), st.floats(1, 8))  # fmt: skip
def test_an_array_gives_an_array_like_it(width, height, channels, dtype, scale):
    pixels = np.random.default_rng(0).random((height, width, *channels))
    pixels = (pixels * (1 if dtype is np.float32 else np.iinfo(dtype).max)).astype(dtype)
    result = crispen.upscale(pixels, scale)
    assert (result.dtype, result.shape) == (dtype, (int(height * scale + 0.5), int(width * scale + 0.5), *channels))


@pytest.mark.parametrize("scale", [1, 1.5, 2, 3, 4, 5, 8])
def test_no_scale_shifts_the_picture(scale):
    rows, columns = np.indices((40, 40))
    blob = (20 + 200 * np.exp(-((rows - 19.5) ** 2 + (columns - 19.5) ** 2) / 40)).round().astype(np.uint8)
    moments = cv2.moments(np.maximum(crispen.upscale(blob, scale, model="faithful") - 40.0, 0))
    centre = (np.array([moments["m10"], moments["m01"]]) / moments["m00"] + 0.5) / scale
    assert centre == pytest.approx([20, 20], abs=0.05)


def test_every_door_gives_the_same_pixels(cli):
    path = save(scene(), "a.png")
    cli("upscale", path)
    assert crispen.upscale(path, output="b.png") == Path("b.png")
    for result in (
        crispen.upscale(scene()),
        crispen.upscale(Image.fromarray(scene())),
        crispen.upscale(path),
        load("b.png"),
    ):
        assert np.array_equal(result, load("a_x4.png"))


@pytest.mark.parametrize(
    ("mode", "kept"), [("L", "L"), ("RGBA", "RGBA"), ("P", "RGB"), ("CMYK", "RGB"), ("I;16", "I;16")]
)
def test_a_pil_image_gives_a_pil_image(mode, kept):
    image = Image.fromarray(scene()[..., 0]).convert(mode, palette=Image.Palette.ADAPTIVE)
    result = crispen.upscale(image, 2)
    assert result.mode == kept
    assert gap(result, np.array(image.convert(kept))) < 4


def test_results_can_be_written_to():
    assert crispen.upscale(scene()).flags.writeable


@pytest.mark.parametrize(
    "image",
    [np.zeros((3, 8, 8), np.uint8), np.zeros((0, 4), np.uint8), np.full((4, 4), 200.0), np.zeros((4, 4), int), 7],
)
def test_unclear_images_are_refused(image):
    with pytest.raises(crispen.UsageError):
        crispen.upscale(image)


def test_demo(cli):
    assert cli("demo").status == 0
    page = Path("crispen-demo/index.html").read_text("utf-8")
    assert "screen-after.png" in page
    assert load("crispen-demo/screen-after.png").shape == load("crispen-demo/small-after.png").shape == (1080, 1920, 3)
    Path("mine").mkdir()
    Path("mine/index.html").write_text("my page")
    assert cli("demo", "-o", "mine").refused("holds other files", status=2)
