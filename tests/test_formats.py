"""Every kind of file comes out looking as it went in."""

import io
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from pictures import gap, load, save, scene
from PIL import Image, ImageSequence


@pytest.mark.parametrize(
    ("name", "result", "kind"),
    [
        ("a.jpg", "a_x2.jpg", "JPEG"),
        ("a.JPEG", "a_x2.JPEG", "JPEG"),
        ("a.png", "a_x2.png", "PNG"),
        ("a.webp", "a_x2.webp", "WEBP"),
        ("a.tif", "a_x2.tif", "TIFF"),
        ("a.bmp", "a_x2.bmp", "BMP"),
        ("a.gif", "a_x2.png", "PNG"),
        ("a.avif", "a_x2.avif", "AVIF"),
        ("фото 写真 [1].png", "фото 写真 [1]_x2.png", "PNG"),
    ],
)
def test_default_format(cli, name, result, kind):
    save(scene(), name)
    assert cli("upscale", name, "--scale", 2, "--json").rows[0]["output"] == result
    with Image.open(result) as image:
        assert (image.format, image.size) == (kind, (80, 48))
    assert gap(load(result), load(name)) < 5


@pytest.mark.parametrize("format", ["png", "jpeg", "tiff", "webp", "avif", "gif", "bmp"])
def test_every_format_records_its_settings(cli, format):
    save(scene(), "a.png")
    assert cli("upscale", "a.png", "-o", "out", "--format", format).status == 0
    assert "skipped" in cli("upscale", "a.png", "-o", "out", "--format", format, "--json").rows[0]
    assert gap(load(next(Path("out").iterdir())), scene()) < 5


def test_jpeg_has_full_chroma(cli):
    from PIL.JpegImagePlugin import get_sampling

    cli("upscale", save(scene(), "a.jpg"))
    with Image.open("a_x4.jpg") as image:
        assert get_sampling(image) == 0


def test_heic_is_turned_once_and_becomes_jpeg(cli):
    exif = Image.Exif()
    exif[274] = 6
    pillow_heif.encode("RGB", (96, 64), scene(96, 64).tobytes(), "a.HEIC", quality=95, exif=exif.tobytes())
    shown = np.rot90(scene(96, 64), -1)
    assert cli("upscale", "a.HEIC", "--scale", 2).status == 0
    with Image.open("a_x2.jpg") as result:
        assert result.size == (128, 192)
        assert result.getexif().get(274, 1) == 1
        assert gap(result, shown) < 4


def test_content_decides_the_format(cli):
    save(scene(), "really-png.jpg", format="PNG")
    assert cli("upscale", "really-png.jpg", "--json").rows[0]["output"] == "really-png_x4.png"


@pytest.mark.parametrize(
    ("mode", "name", "kept"),
    [("L", "a.png", "L"), ("P", "a.png", "RGB"), ("CMYK", "a.jpg", "RGB"), ("CMYK", "a.tif", "RGB")],
)
def test_colour_types(cli, mode, name, kept):
    Image.fromarray(scene()).convert(mode, palette=Image.Palette.ADAPTIVE).save(name)
    cli("upscale", name, "-o", "out.png")
    with Image.open("out.png") as result:
        assert result.mode == kept
    assert gap(load("out.png"), load(name)) < 4


def disc_on_hidden_black():
    pixels = np.zeros((32, 32, 4), np.uint8)
    return cv2.circle(pixels, (16, 16), 9, (250, 220, 60, 255), -1)


@pytest.mark.parametrize("scale", [1, 2.5, 4, 6])
def test_alpha_has_no_dark_fringe(cli, scale):
    cli("upscale", save(disc_on_hidden_black(), "a.png"), "-o", "out.png", "--scale", scale)
    result = load("out.png", "RGBA").astype(int)
    assert abs(result[result[..., 3] > 0][:, :3] - [250, 220, 60]).max() <= 8
    assert result[0, 0, 3] == 0
    assert result[len(result) // 2, len(result) // 2, 3] == 255


def test_alpha_is_flattened_on_white_for_jpeg(cli):
    cli("upscale", save(disc_on_hidden_black(), "a.png"), "-o", "out.jpg")
    assert load("out.jpg")[:8, :8].min() >= 254
    assert load("out.jpg")[..., 0].min() > 230


@pytest.mark.parametrize("hot_pixel", [False, True])
def test_dark_12_bit_frame_keeps_its_values(cli, hot_pixel):
    frame = (scene(160, 128)[..., 0] * 3.1 + 100).astype(np.uint16)
    frame[5, 5] = 65535 if hot_pixel else frame[5, 5]
    tifffile.imwrite("a.tif", frame)
    cli("upscale", "a.tif")
    result = tifffile.imread("a_x4.tif")
    assert (result.dtype, result.shape) == (np.uint16, (512, 640))
    assert gap(result[160:], frame[40:]) < 0.015 * np.ptp(frame[40:])
    assert len(np.unique(result[160:])) > 256


def test_16_bit_colour_is_kept(cli):
    pixels = scene().astype(np.uint16) * 257
    cv2.imwrite("a.png", pixels)
    cli("upscale", "a.png")
    result = cv2.imread("a_x4.png", cv2.IMREAD_UNCHANGED)
    assert result.dtype == np.uint16
    assert gap(result, pixels) < 4 * 257


@pytest.mark.parametrize("size", [(1, 1), (7, 3), (1, 301), (1201, 1)])
def test_odd_sizes(cli, size):
    Image.new("RGB", size, (200, 90, 40)).save("a.png")
    cli("upscale", "a.png", "--scale", 3)
    assert load("a_x3.png").shape == (3 * size[1], 3 * size[0], 3)
    assert gap(load("a_x3.png"), load("a.png")) < 2


def test_every_page_of_a_stack_is_processed(cli):
    stack = np.stack([scene(seed=seed)[..., 0] for seed in range(5)])
    tifffile.imwrite("a.tif", stack)
    assert cli("upscale", "a.tif", "-o", "one.png").refused("holds one picture, not 5 pages")
    cli("upscale", "a.tif", "--scale", 2)
    result = tifffile.imread("a_x2.tif")
    assert result.shape == (5, 48, 80)
    assert max(map(gap, result, stack, strict=True)) < 4


@pytest.mark.parametrize("suffix", ["gif", "webp", "png", "avif"])
def test_every_frame_of_an_animation_is_processed(cli, suffix):
    first, *rest = frames = [Image.fromarray(scene(seed=seed)) for seed in range(3)]
    first.save(
        f"a.{suffix}", save_all=True, append_images=rest, duration=[40, 80, 120], loop=0, lossless=True, quality=95
    )
    assert cli("upscale", f"a.{suffix}", "-o", "one.jpg").refused("holds one picture")
    with Image.open(cli("upscale", f"a.{suffix}", "--json").rows[0]["output"]) as result:
        found = [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in ImageSequence.Iterator(result)]
    assert [duration for _, duration in found] == [40, 80, 120]
    assert max(gap(pixels, np.array(frame)) for (pixels, _), frame in zip(found, frames, strict=True)) < 6


@pytest.mark.parametrize(
    ("pixels", "options", "cause"),
    [
        (np.zeros((8, 8), np.float32), {}, "32-bit float"),
        (np.zeros((8, 8, 3), np.uint8), {"photometric": "cielab"}, "CIELAB"),
        (np.zeros((8, 8, 3), np.uint8), {"extratags": [(50706, "B", 4, (1, 4, 0, 0), True)]}, "raw file"),
        (np.zeros((8, 8), np.int16), {}, "16-bit signed"),
        (np.zeros((8, 8, 2), np.uint16), {"photometric": "minisblack", "planarconfig": "contig"}, "2 channels"),
        (np.zeros((8, 8, 4), np.uint8), {"photometric": "rgb", "extrasamples": ["unspecified"]}, "4 channels"),
        (np.zeros((5, 8, 8), np.uint8), {"photometric": "minisblack", "planarconfig": "separate"}, "5 channels"),
    ],
)
def test_data_tiffs_are_refused(cli, pixels, options, cause):
    tifffile.imwrite("a.tif", pixels, **options)
    assert cli("upscale", "a.tif").refused(cause)


def test_a_tiffs_thumbnail_is_not_a_page(cli):
    with tifffile.TiffWriter("a.tif") as file:
        file.write(scene())
        file.write(scene()[::4, ::4], subfiletype=1)
    cli("upscale", "a.tif")
    assert tifffile.imread("a_x4.tif").shape == (96, 160, 3)


def test_mpo_and_motion_photos_give_their_main_picture(cli):
    Image.fromarray(scene()).save("a.mpo", save_all=True, append_images=[Image.fromarray(scene(seed=1))], quality=95)
    still = io.BytesIO()
    Image.fromarray(scene()).save(still, "JPEG", quality=95)
    Path("b.jpg").write_bytes(still.getvalue() + b"\0\0\0\x18ftypmp42" + bytes(5000))
    assert cli("upscale", "a.mpo", "b.jpg", "-o", "out").status == 0
    assert gap(load("out/a.jpg"), scene()) < 5
    assert gap(load("out/b.jpg"), scene()) < 5


def test_real_files_all_open(shared):
    from crispen.images.header import read_header
    from crispen.images.read import read_picture

    for file in (shared / "formats").iterdir():
        header = read_header(file)
        assert read_picture(header).pages[0].shape[:2] == (header.shape.height, header.shape.width), file.name
