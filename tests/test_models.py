"""One contract for every shipped model."""

import os
import subprocess
import sys
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import page, psnr, save, scene

import crispen
from crispen.runtime.catalogue import SHIPPED
from crispen.runtime.loading import load_model
from crispen.runtime.model import Traits
from crispen.runtime.onnx_backend import OnnxModel, choose_device, onnxruntime
from crispen.runtime.tiling import run_in_strips

DURCANS = ["durcan", "durcan-colour"]
UNETS = [model.name for model in SHIPPED.values() if model.job and model.name not in ("routed", *DURCANS)]


def opened(name, int8=True):
    return OnnxModel(SHIPPED[name].file(".onnx"), "cpu", int8)


def run(model, pixels, tile):
    model.traits = replace(model.traits, tile=tile)
    return np.concatenate(list(run_in_strips(model, pixels))).astype(int)


@pytest.mark.parametrize("name", SHIPPED)
def test_listed_with_a_card_and_trainable_weights(cli, name):
    assert name in cli("models").out
    card = cli("models", name).out
    assert all(f"## {heading}" in card for heading in ("Training", "Data", "Figures", "Known failures"))
    assert name == "routed" or SHIPPED[name].file(".safetensors").is_file()


@pytest.mark.parametrize("name", [name for name in SHIPPED if name != "routed"])
def test_shipped_weights_hold_a_recipe_that_export_can_read(name):
    from crispen.learn.recipe import Recipe
    from crispen.learn.schema import parse
    from crispen.learn.weights import load_weights

    weights = load_weights(SHIPPED[name].file(".safetensors"))
    assert parse(Recipe, weights.history[-1]["recipe"], "recipe").network == weights.spec


@pytest.mark.parametrize("int8", [True, False])
@pytest.mark.parametrize("name", UNETS)
def test_tiled_equals_untiled(name, int8):
    model = opened(name, int8)
    side = 3 * model.traits.margin + 21
    pixels = scene(side + 10, side) ^ np.random.default_rng(0).integers(0, 32, (side, side + 10, 3), np.uint8)
    assert abs(run(model, pixels, side // 3) - run(model, pixels, 10_000)).max() <= 1


@given(st.integers(1, 70), st.integers(1, 70), st.integers(4, 40))
def test_tiles_cover_any_size(width, height, tile):
    class Doubler:
        traits = Traits(2, multiple=4, margin=4)

        def __call__(self, pixels):
            assert pixels.shape[0] % 4 == pixels.shape[1] % 4 == 0
            return pixels.repeat(2, 0).repeat(2, 1)

    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    assert np.array_equal(run(Doubler(), pixels, tile), pixels.repeat(2, 0).repeat(2, 1))


@pytest.mark.parametrize("name", UNETS)
def test_int8_float_and_trainable_weights_are_one_model(name):
    from crispen.learn.backend import load_checkpoint_model

    pixels = scene(96, 64)
    exact = load_checkpoint_model(SHIPPED[name].file(".safetensors"), "cpu")(pixels)
    assert abs(opened(name, int8=False)(pixels).astype(int) - exact).max() <= 1
    assert opened(name)._bytes is not None
    assert psnr(opened(name)(pixels), exact) > 42


@pytest.mark.parametrize("name", DURCANS)
def test_a_durcan_and_its_trainable_weights_are_one_model(name):
    from crispen.learn.backend import load_checkpoint_model

    models = (
        load_model(name, SHIPPED[name].job, "cpu"),
        load_checkpoint_model(SHIPPED[name].file(".safetensors"), "cpu"),
    )
    shipped, exact = (np.concatenate(list(run_in_strips(model, scene(48, 32)))).astype(int) for model in models)
    assert abs(shipped - exact).max() <= 1


def test_the_colour_enhancer_is_durcan_with_other_attentions():
    from crispen.learn.weights import load_weights

    plain, colour = (load_weights(SHIPPED[name].file(".safetensors")).tensors for name in DURCANS)
    assert {key.split(".")[0] for key in plain if not plain[key].equal(colour[key])} == {"attention"}


def test_durcan_whitens_a_dim_page():
    shown = page(480, 240, size=32)
    photo = np.random.default_rng(0).normal(shown * [0.7, 0.74, 0.8] + 20, 3).astype(np.uint8)
    result = crispen.restore_screen(photo, crop=False, size=(480, 240), model="durcan")
    assert psnr(result, shown) > psnr(photo, shown) + 3


@pytest.mark.parametrize("name", ["photo", "faithful", "routed"])
def test_enlargers_beat_bicubic_on_text(name):
    truth = page(480, 240, size=32)
    small = cv2.resize(truth, (120, 60), interpolation=cv2.INTER_AREA)
    bicubic = cv2.resize(small, (480, 240), interpolation=cv2.INTER_CUBIC)
    assert psnr(crispen.upscale(small, model=name), truth) > psnr(bicubic, truth) + 2


@pytest.mark.parametrize("name", ["photo", "faithful"])
@pytest.mark.parametrize("colour", [(0, 0, 0), (255, 255, 255), (128, 128, 128), (90, 150, 230)])
def test_flat_colour_stays_flat(name, colour):
    result = crispen.upscale(np.full((64, 64, 3), colour, np.uint8), model=name)
    assert abs(result[32:-32, 32:-32].astype(int) - colour).max() <= 1


def test_an_accelerator_is_preferred(monkeypatch):
    monkeypatch.setattr(
        onnxruntime, "get_available_providers", lambda: ["CoreMLExecutionProvider", "CPUExecutionProvider"]
    )
    assert (choose_device("auto"), choose_device("cpu")) == ("coreml", "cpu")


def test_jobs_load_no_torch_and_turn_telemetry_off(tmp_path):
    script = (
        "import os, sys, crispen; crispen.upscale(sys.argv[1]); crispen.restore_screen(sys.argv[1]);"
        "crispen.restore_screen(sys.argv[1], model='durcan');"
        "print('torch' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    output = subprocess.check_output(
        [sys.executable, "-c", script, save(scene(), tmp_path / "a.png")], env=environment, text=True
    )
    assert output.split() == ["False", "1"]


def test_help_loads_no_heavy_library():
    script = "import sys, crispen.cli.main; print(sorted({'numpy', 'pyvips', 'onnxruntime', 'PIL'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_an_icon_keeps_its_colours():
    icon = np.random.default_rng(0).integers(0, 2, (7, 7, 3), np.uint8) * 255
    assert abs(crispen.upscale(icon).mean((0, 1)) - icon.mean((0, 1))).max() < 3
