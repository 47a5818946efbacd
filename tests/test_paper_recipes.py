"""Each of the papers' recipes goes through the one loop, at a width that takes a moment."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
import torch
from pictures import load, psnr, scene
from timm import create_model

import crispen
from crispen.learn.degrade.measured import MeasuredSpec, noise_patches
from crispen.learn.nets.conditioned import ConditionedSpec
from crispen.learn.recipe import PACKAGED, Budget, load_recipe
from crispen.learn.training import critics, loop
from crispen.learn.weights import load_weights
from crispen.sensor.clusters import Clusters

RECIPES = [file.stem for paper in ("camera-screen", "how-real") for file in sorted((PACKAGED / paper).glob("*.toml"))]
LEAST = {"width": 4, "widths": (4, 4, 4, 4), "blocks": 1, "groups": 1, "iterations": 1, "depth": 3, "size": "6_s"}


def narrowed(spec):
    changes = {name: value for name, value in LEAST.items() if hasattr(spec, name)}
    if hasattr(spec, "critics"):
        changes["critics"] = tuple(map(narrowed, spec.critics))
    return replace(spec, **changes)


@pytest.fixture(scope="module")
def features():
    """VGG19 and its layers as the recipes name them, with random weights. Its large classifier is never filled."""
    with torch.device("meta"):
        network = create_model("vgg19")
    network.features.to_empty(device="cpu")
    for parameter in network.features.parameters():
        torch.nn.init.normal_(parameter, std=0.03)
    return network


@pytest.mark.parametrize("name", RECIPES)
def test_it_trains_and_its_checkpoint_enlarges(name, data, tmp_path, features, monkeypatch):
    monkeypatch.setattr("timm.create_model", lambda name, pretrained: features if "vgg" in name else create_model(name))
    monkeypatch.setattr(loop, "validate", lambda *_: {})
    monkeypatch.setattr(critics, "TEXTURE_PATCH", 8)
    recipe = narrowed(load_recipe(name))
    sources = tuple(replace(one, method="blur") if isinstance(one, MeasuredSpec) else one for one in recipe.sources)
    ddgan = recipe.ddgan and replace(narrowed(recipe.ddgan), share=0.9)
    recipe = replace(recipe, network=narrowed(recipe.network), sources=sources, ddgan=ddgan, start=None)
    recipe = replace(recipe, content=replace(recipe.content, page_count=2))
    run = loop.Run(replace(recipe, crop=16, batch=2, budget=Budget(steps=1)), data, tmp_path, "cpu")
    before = {key: tensor.clone() for key, tensor in run.network.state_dict().items()}
    run.train(lambda *_: None)
    after = load_weights(tmp_path / "weights.safetensors").tensors
    changed = [key for key in before if not torch.equal(before[key], after[key])]
    assert changed
    assert not name.startswith("durcan-colour") or all(key.startswith("attention") for key in changed)
    assert crispen.upscale(scene(), model=tmp_path).shape == (96, 160, 3)


def test_the_noise_pool_takes_the_flat_part_without_its_shading():
    random = np.random.default_rng(0)
    pixels = np.hstack([scene(96, 96), np.linspace(60, 160, 96)[:, None, None] + np.zeros((96, 96, 3))])
    patches = noise_patches(pixels + random.normal(0, 4, (96, 192, 1)), 24)
    assert patches.std() == pytest.approx(4, rel=0.1)


def test_experts_are_trained_by_cluster_and_images_routed_to_them(cli, data):
    photos = [load(data / "sensor" / f"{number}.png") for number in (1, 2)]
    Clusters(np.array([crispen.inspect(pixels)["kernel"] for pixels in photos])).save(Path("clusters.json"))
    small = [
        "--set",
        "crop = 8",
        "--set",
        "batch = 2",
        "--set",
        "content.page_count = 2",
        "--set",
        "optimiser.adam_rate = 0.01",
    ]
    done = cli(
        "train",
        "routed",
        "--data",
        data,
        "--experts",
        "clusters.json",
        "--steps",
        4,
        "-o",
        "mine",
        *small,
        "--set",
        "sources = [{ kind = 'measured' }]",
    )
    assert done.status == 0, done.err
    for expert, pixels in enumerate(photos):
        same = [np.array_equal(*(crispen.upscale(pixels, model=m) for m in ("mine", f"mine/{n}"))) for n in range(2)]
        assert same == [expert == 0, expert == 1]


def test_a_conditioned_network_begins_as_the_blind_one(data, tmp_path):
    recipe = load_recipe(
        "routed",
        ["crop = 8", "batch = 2", "content.page_count = 2", "budget.steps = 1", "sources = [{ kind = 'measured' }]"],
    )
    network = ConditionedSpec(**asdict(recipe.network) | {"kind": "conditioned"})
    loop.Run(replace(recipe, network=network), data, tmp_path, "cpu").train(lambda *_: None)
    assert psnr(*(crispen.upscale(scene(), model=model) for model in (tmp_path, "faithful"))) > 42
