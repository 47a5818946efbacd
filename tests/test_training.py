import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
from pictures import load, psnr, save, scene
from safetensors.torch import save_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import crispen
from crispen.learn.degrade.pairs import Pairs
from crispen.learn.nets.features import feature_network
from crispen.learn.recipe import load_recipe
from crispen.learn.training.loop import Run
from crispen.learn.training.objectives import CautiousSpec, PixelSpec
from crispen.learn.training.quantise import ByteUNet
from crispen.learn.weights import load_weights

ADVERSARIAL = 'critics = [{ kind = "adversarial", weight = 0.01, width = 8 }]'


@pytest.fixture
def untrained_features(monkeypatch):
    """Tests download nothing."""
    create = timm.create_model
    monkeypatch.setattr(timm, "create_model", lambda name, pretrained: create(name))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("network.width = 3", "has no key 'width'"),
        ("batch = 'many'", "batch must be of type int"),
        ("objective.kind = 'l7'", "must be one of pixels"),
        ("crop = 15", "multiple of 2"),
        ("budget = { steps = 1, minutes = 1 }", "either steps or minutes"),
        ("batch = ", "not valid TOML"),
    ],
)
def test_recipes_are_checked(cli, tiny, change, cause):
    assert cli("train", tiny, "--set", change).refused(cause, status=2)


def test_missing_data_is_named(cli, tiny):
    assert cli("train", tiny, "--data", "nowhere").refused("holds no pictures")


@pytest.mark.parametrize("changes", [[], ["optimiser.kind = 'adam'"], [ADVERSARIAL]])
def test_a_killed_run_resumes_exactly(tmp_path, tiny, data, changes):
    recipe = load_recipe(tiny, [*changes, "budget.steps = 4", "save_every_seconds = 0"])

    def kill_at_two(spent, step, figures):
        if step == 2:
            raise KeyboardInterrupt

    Run(recipe, data, tmp_path / "whole", "cpu").train(lambda *_: None)
    with pytest.raises(KeyboardInterrupt):
        Run(recipe, data, tmp_path / "cut", "cpu").train(kill_at_two)
    resumed = Run(recipe, data, tmp_path / "cut", "cpu")
    assert resumed.tally.steps == 2
    resumed.train(lambda *_: None)
    whole, cut = (load_weights(tmp_path / name / "weights.safetensors").tensors for name in ("whole", "cut"))
    assert all(torch.equal(whole[name], cut[name]) for name in whole)


def test_train_go_on_export_and_use(cli, tiny, data):
    assert cli("train", tiny, "--data", data, "-o", "first", "--minutes", 0.002).status == 0
    assert cli("train", tiny, "--data", data, "-o", "first", "--set", "batch = 2").refused("another batch", status=2)
    cli(
        "train",
        tiny,
        "--data",
        data,
        "-o",
        "second",
        "--start",
        Path("first/weights.safetensors").absolute(),
        "--steps",
        150,
    )
    first, second = load_weights(Path("second/weights.safetensors")).history
    assert second["figures"]["loss"] < first["figures"]["loss"]
    assert second["recipe"]["start"] == "weights.safetensors"
    assert EventAccumulator("second").Reload().Tags()["images"]

    done = cli("export", "second/weights.safetensors", "-o", "mine.onnx", "--data", data)
    assert "wrote mine.int8.onnx" in done.err
    assert str(Path(crispen.__file__).parent).encode() not in Path("mine.onnx").read_bytes()
    exported, trained = (
        crispen.upscale(scene(37, 21), model=model) for model in ("mine.onnx", "second/weights.safetensors")
    )
    assert psnr(exported, trained) > 42


def test_a_deeper_network_begins_where_the_shallower_one_ended(cli, tmp_path, tiny, data):
    cli("train", tiny, "--data", data, "-o", "first")
    deeper = load_recipe(tiny, ["network.blocks_down = [1, 3]", "network.blocks_up = [1]"], start="first")
    grown, picture = Run(deeper, data, tmp_path / "second", "cpu").average, torch.rand(1, 3, 16, 16)
    first = load_weights(Path("first/weights.safetensors")).network()
    assert torch.allclose(grown(picture), first(picture), atol=1e-5)
    for change in ("network.blocks_down = [0, 3]", "network.widths = [16, 32]"):
        assert cli("train", tiny, "--data", data, "--start", "first", "--set", change).refused("another", status=2)


def test_a_knee_makes_a_faint_fault_count_for_more_than_a_gross_one():
    def pulls(spec):
        results = torch.tensor([0.01, 0.3]).view(2, 1, 1, 1).repeat(1, 3, 8, 8).requires_grad_()
        spec.loss(results, Pairs(results, torch.zeros_like(results))).backward()
        return results.grad.sum((1, 2, 3)).tolist()

    faint, gross = pulls(plain := PixelSpec(coarse=1))
    assert faint == pytest.approx(gross)
    faint, gross = pulls(replace(plain, knee=0.02))
    assert faint > 10 * gross


def test_every_input_level_lies_on_a_step_of_int8(tiny):
    network, seen = load_recipe(tiny).network.build(), []
    pixels, in_bytes = torch.arange(256, dtype=torch.uint8).view(1, 16, 16, 1).repeat(1, 1, 1, 3), ByteUNet(network)
    in_bytes.network.head.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0] * 255 / 2 + 128))
    result, exact = in_bytes(pixels), network(pixels.permute(0, 3, 1, 2) / 255).clamp(0, 1).permute(0, 2, 3, 1) * 255
    assert torch.allclose(seen[0][0, 0].flatten(), torch.arange(256.0), atol=1e-3)
    assert (result - exact).abs().max() < 0.6


def test_torchrun_checkpoints_and_resumes_an_adversarial_run(tmp_path, tiny, data):
    launch = "-m torch.distributed.run --nproc-per-node=2 --rdzv-backend=c10d --rdzv-endpoint=127.0.0.1:0"
    command = [sys.executable, *f"{launch} --local-addr=127.0.0.1 -m crispen train --device cpu".split(), tiny]
    command += ["--data", data, "-o", tmp_path, "--set", ADVERSARIAL, "--set", "save_every_seconds = 0"]
    for budget, steps in (("2", ["1", "2"]), ("4", ["3", "4"])):
        done = subprocess.run([*command, "--steps", budget], capture_output=True, text=True, timeout=300)
        assert done.returncode == 0, done.stderr
        assert re.findall(r"step (\d+):", done.stderr) == steps
        assert done.stderr.count("the budget is spent") == 1
    assert load_weights(tmp_path / "weights.safetensors").history[0]["steps"] == 4


def test_a_pack_trains_without_image_libraries_or_downloads(cli, tiny, data, untrained_features):
    shutil.copytree(data, "data")
    shutil.copytree(data / "photos", "data/held-out/photos")
    assert cli("pack", "data", "--megabytes", 4).status == 0
    assert Path("pack/held-out/photos/0.webp").is_file()
    assert Path("pack/sensor/0.png").read_bytes() == Path("data/sensor/0.png").read_bytes()
    assert sum(file.stat().st_size for file in Path("pack").rglob("*") if file.is_file()) <= 4e6
    script = (
        "import os, sys; os.environ['HF_HUB_OFFLINE'] = '1';"
        "sys.modules.update(dict.fromkeys(['pyvips', 'spandrel', 'pillow_heif', 'pypdf']));"
        "from crispen.cli.main import main; main()"
    )
    critic = 'critics = [{ kind = "perceptual", weight = 0.1 }]'
    subprocess.run([sys.executable, "-c", script, "train", tiny, "--data", "pack", "--set", critic], check=True)
    assert Path("runs/tiny/weights.safetensors").is_file()


def test_a_pack_holds_the_layers_that_its_recipe_needs(cli, tiny, data, untrained_features):
    def critic(layer):
        return f'critics = [{{ kind = "perceptual", weight = 0.1, layers = ["{layer}"] }}]'

    Path("mine.toml").write_text(f'base = "{tiny}"\n{critic("layer1")}')
    assert cli("pack", data, "--megabytes", 4, "--recipe", "mine.toml").status == 0
    assert cli("train", "mine.toml", "--data", "pack").status == 0
    assert cli("train", tiny, "--data", "pack", "--set", critic("layer2")).refused("pack again with --recipe")


def test_features_can_be_taken_before_their_relu(tmp_path, untrained_features):
    features = feature_network("resnet18", ("bn1", "layer1"), tmp_path)(torch.rand(1, 3, 32, 32))
    assert features["bn1"].min() < 0


def test_a_run_that_has_not_saved_yet_is_not_called_damaged(cli):
    Path("run").mkdir()
    assert cli("export", "run", "-o", "mine.onnx").refused("does not exist", status=2)


def test_newer_weights_are_refused(cli):
    save_file({"a": torch.zeros(1)}, "new.safetensors", {"crispen": '{"format": 99}'})
    assert cli("upscale", save(scene(), "a.png"), "--model", "new.safetensors").refused("newer crispen")


def test_others_checkpoints_run_and_export(cli):
    from spandrel.architectures.Compact import Compact

    torch.manual_seed(0)
    network = Compact(num_feat=8, num_conv=2, upscale=2)
    torch.save({"params": network.state_dict()}, "other.pth")
    pixels = scene(640, 48)
    with torch.no_grad():
        expected = network(torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255)[0].permute(1, 2, 0).clamp(0, 1) * 255
    assert cli("export", "other.pth", "-o", "other.onnx").status == 0
    for model in ("other.pth", "other.onnx"):
        cli("upscale", save(pixels, "a.png"), "--scale", 2, "--model", model, "--overwrite")
        assert np.abs(load("a_x2.png") - expected.numpy()).max() <= 1


def test_a_checkpoint_cannot_run_code(cli):
    class Payload:
        def __reduce__(self):
            return Path.touch, (Path("ran"),)

    torch.save({"params": Payload()}, "trap.pth")
    assert cli("upscale", save(scene(), "a.png"), "--model", "trap.pth").refused("not safe to load")
    assert not Path("ran").exists()


@pytest.mark.parametrize("scale", [1, 4])
def test_the_cautious_objective_counts_gain_over_the_enlarged_input(scale):
    pairs = Pairs(torch.full((1, 3, 8, 8), 0.7), torch.full((1, 3, 8 * scale, 8 * scale), 0.5))
    nearer, same, farther = (CautiousSpec().figures(pairs.targets + error, pairs) for error in (0.1, 0.2, 0.4))
    assert [float(one["gain"]) for one in (nearer, same, farther)] == pytest.approx([6, 0, -6], abs=0.1)
    assert farther["loss"] - same["loss"] > 2 * (same["loss"] - nearer["loss"])
