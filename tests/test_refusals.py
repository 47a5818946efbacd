"""Bad input gets one line that names the cause."""

import sys
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from pictures import png_that_claims, save, scene
from PIL import Image

from crispen.runtime.onnx_backend import Graph


@pytest.mark.parametrize("share", [0.001, 0.6])
@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "tif", "bmp", "gif", "avif", "heic"])
def test_truncated_file(cli, suffix, share):
    file, image = Path(f"a.{suffix}"), Image.fromarray(scene(300, 200))
    (pillow_heif.from_pillow(image) if suffix == "heic" else image).save(file)
    file.write_bytes(file.read_bytes()[: max(30, int(file.stat().st_size * share))])
    assert cli("upscale", file, "-o", "out.png").refused("truncated")
    assert not Path("out.png").exists()


def test_not_an_image(cli):
    Path("a.png").write_text("<svg/>")
    Path("empty.png").touch()
    Path("folder").mkdir()
    assert cli("upscale", "a.png").refused("not a JPEG, PNG")
    assert cli("upscale", "empty.png").refused("empty")
    assert cli("upscale", "absent.png").refused("No such file")
    assert "holds no images" in cli("upscale", "folder").err


def test_limits(cli):
    assert cli("upscale", png_that_claims(20_000, 13_000), "--scale", 1).refused("the limit is 250 MP")
    assert cli("upscale", png_that_claims(10_000, 7_000)).refused("the limit is 1,000 MP")
    assert cli("upscale", png_that_claims(5_000, 10), "-o", "b.webp").refused("WEBP holds at most 16,383")
    assert cli("upscale", png_that_claims(17_000, 10), "-o", "b.jpg").refused("JPEG holds at most 65,500")


def test_a_default_format_that_is_too_small_gives_way_to_png(cli):
    assert cli("upscale", save(scene(4100, 4), "a.webp"), "--json").rows[0]["output"] == "a_x4.png"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("upscale --scale 9", "from 1 to 8"),
        ("upscale --scale nan", "from 1 to 8"),
        ("upscale --model screen", "photo, faithful"),
        ("upscale --device tpu", "no device"),
        ("upscale --format xcf", "format must be"),
        ("upscale -o b.png --format jpeg", "does not match"),
        ("upscale -o b.heic", "does not write"),
        ("upscale -o b.pdf", "only crispen screen"),
        ("screen --corners 1,2,3", "eight numbers"),
        ("screen --corners 0,0,30,0,0,20,30,20", "in order"),
        ("screen --corners 0,0,1,0,1,1,0,1", "in pixels"),
        ("screen --corners 0,0,30,0,30,20,0,inf", "pixel positions"),
        ("screen --corners 0,0,30,0,30,20,0,20 --no-crop", "not both"),
        ("screen --size 1920", "WIDTHxHEIGHT"),
        ("screen --size 0x5", "from 1 to"),
        ("screen --tone 2", "from 0 to 1"),
    ],
)
def test_wrong_usage(cli, words, cause):
    assert cli(*words.split(), save(scene(), "a.png")).refused(cause, status=2)


def test_corners_that_miss_the_photo(cli):
    assert cli("screen", save(scene(), "a.png"), "--corners", "100,100,200,100,200,150,100,150").refused(
        "outside the photo"
    )


def test_nan_is_an_error_and_never_a_picture(cli, monkeypatch):
    monkeypatch.setattr(Graph, "__call__", lambda self, x: np.full((1, 3, 4 * x.shape[2], 4 * x.shape[3]), np.nan))
    assert cli("upscale", save(scene()[..., 0].astype(np.uint16), "a.png")).refused("NaN")
    assert not Path("a_x4.png").exists()


def test_damaged_model(cli):
    Path("model.onnx").write_text("no")
    assert cli("upscale", save(scene(), "a.png"), "--model", "model.onnx").refused("not an ONNX model")


def test_a_checkpoint_without_the_train_extra(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "crispen.learn.backend", None)
    Path("model.pth").touch()
    assert cli("upscale", save(scene(), "a.png"), "--model", "model.pth").refused('pip install ".[train]"')
