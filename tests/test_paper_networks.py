"""The papers' networks, against their published sizes and against plain algebra."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from pictures import scene
from torch.nn import functional as F

import crispen
from crispen.learn.degrade.blur import sampled
from crispen.learn.degrade.optics import resize
from crispen.learn.nets import discriminator, dpsr, usrnet
from crispen.learn.nets.borrowed import RCANSpec, RRDBSpec
from crispen.learn.nets.degrader import Degrader
from crispen.learn.nets.durcan import DuRCANSpec
from crispen.learn.nets.edsr import EDSRSpec
from crispen.learn.nets.enhancenet import EnhanceNetSpec
from crispen.learn.nets.spectra import for_decimation, response
from crispen.learn.weights import Weights
from crispen.runtime.loading import load_model
from crispen.runtime.tiling import run_in_strips
from crispen.sensor.kernels import gaussian

TINY_USRNET = usrnet.USRNetSpec((16, 32, 64, 64), 6, 32)


def lopsided():
    """A kernel that every flip, turn and shift changes."""
    kernel = 2 * gaussian(3, 1.6, 25) + np.roll(gaussian(1.6, 1.6), (2, -5), (0, 1))
    return torch.tensor(kernel / kernel.sum()).float()[None, None]


@pytest.mark.parametrize(
    ("build", "count"),
    [
        (DuRCANSpec("6_s").build, 1_978_003),
        (DuRCANSpec("6").build, 3_518_099),
        (DuRCANSpec("12").build, 5_452_947),
        (DuRCANSpec("18").build, 9_878_163),
        (lambda: torch.nn.ModuleList([Degrader(64, 4), discriminator.srgan(64)]), 5_987_214),
        (lambda: discriminator.patch(64), 2_765_633),
        (usrnet.USRNetSpec().build, 17_016_016),
        (TINY_USRNET.build, 590_332),
        (dpsr.DPSRSpec().build, 3_493_824),
        (EnhanceNetSpec().build, 852_867),
        (EDSRSpec().build, 43_089_923),
        (RRDBSpec().build, 16_697_987),
        (RCANSpec().build, 15_592_355 + 24),  # with the fixed layers that shift the mean
    ],
)
def test_published_sizes(build, count):
    assert sum(parameter.numel() for parameter in build().parameters()) == count


def dense_solution(degrade, y, guess, weight):
    size = guess.numel()
    matrix = degrade(torch.eye(size).view(size, *guess.shape[1:])).flatten(1).T.double()
    left, right = matrix.T @ matrix + weight * torch.eye(size), matrix.T @ y.flatten().double()
    return torch.linalg.solve(left, right + weight * guess.flatten()).view(guess.shape).float()


def test_usrnets_step_solves_crispens_own_degradation():
    torch.manual_seed(0)
    kernel, y, guess = lopsided(), torch.rand(1, 1, 9, 10), torch.rand(1, 1, 36, 40)
    step = usrnet.data_step(guess, y, response(for_decimation(kernel), (36, 40)), torch.tensor(0.01))
    assert torch.allclose(step, dense_solution(lambda x: sampled(x, kernel), y, guess, 0.01), atol=1e-3)


def test_dpsrs_step_equals_a_dense_solve():
    torch.manual_seed(0)
    kernel, y, guess = torch.rand(1, 1, 5, 5) / 12, torch.rand(1, 1, 9, 10), torch.rand(1, 1, 9, 10)

    def blurred(x):
        return F.conv2d(F.pad(x, (2, 2, 2, 2), "circular"), kernel.flip(2, 3))

    step = dpsr.deblurred(y, guess, response(kernel, (9, 10)), torch.tensor(0.01))
    assert torch.allclose(step, dense_solution(blurred, y, guess, 0.01), atol=1e-3)


def test_dpsrs_kernel_gives_the_same_image_as_crispens():
    truth = torch.from_numpy(scene(192, 192)).permute(2, 0, 1)[None] / 255

    def worst_gap(kernel):
        blur = dpsr.after_bicubic(kernel, (48, 48))
        converted = torch.fft.ifft2(torch.fft.fft2(resize(truth, 48)) * blur).real
        return (converted - sampled(truth, lopsided()))[..., 8:-8, 8:-8].abs().mean()

    assert worst_gap(lopsided()) < 0.7 / 255  # what is left is aliasing
    assert worst_gap(lopsided().flip(2, 3)) > 1.4 / 255


@pytest.mark.parametrize(
    ("spec", "shapes"),
    [
        (TINY_USRNET, {"p.m_down1.2.weight": (32, 16, 2, 2), "p.m_up3.2.res.2.weight": (64, 64, 3, 3)}),
        (dpsr.DPSRSpec(8, 2), {"model.1.sub.2.bias": (8,), "model.5.weight": (32, 8, 3, 3), "model.8.bias": (8,)}),
    ],
)
def test_official_layouts_run_blind(tmp_path, spec, shapes):
    state = spec.build().state_dict()
    assert {key: state[key].shape for key in shapes} == shapes
    torch.save(state, tmp_path / "official.pth")
    assert crispen.upscale(scene(67, 65), model=tmp_path / "official.pth").shape == (260, 268, 3)


def test_durcan_tiled_equals_untiled_despite_its_pooling(cli):
    torch.manual_seed(0)
    spec = DuRCANSpec("6_s", width=8)
    network = spec.build().eval()
    with torch.no_grad():
        for parameter in (*network.attention.parameters(), *network.tail.parameters()):
            parameter.mul_(5)
    Weights(spec, network.state_dict(), []).save(Path("durcan.safetensors"))
    assert cli("export", "durcan.safetensors", "-o", "durcan.onnx").status == 0
    pixels = (scene(230, 90) * np.linspace(0, 1.1, 230)[:, None]).astype(np.uint8)
    with torch.no_grad():
        whole = network(torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255)[0].permute(1, 2, 0).numpy() * 255
    for file in ("durcan.safetensors", "durcan.onnx"):
        model = replace(load_model(file, "upscale"), traits=replace(spec.traits, tile=50))
        assert abs(np.concatenate(list(run_in_strips(model, pixels))) - whole).max() <= 1
        assert abs(model(pixels[:, :100])[:, :200] - whole[:, :200]).max() > 1  # a tile's own means would show
    assert crispen.restore_screen(pixels, crop=False, size=(201, 99), model="durcan.onnx").shape == (99, 201, 3)
