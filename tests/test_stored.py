"""What an earlier release stored still opens whole. `stored/VERSION` was written by that release, and never changes."""

import json
import shutil
from pathlib import Path

import pytest
from pictures import gap, load

from crispen.learn.weights import load_weights
from crispen.pairs.pairset import open_pair_set


@pytest.fixture(autouse=True, params=sorted(Path(__file__).with_name("stored").iterdir()), ids=lambda path: path.name)
def stored(request, cli):
    shutil.copytree(request.param, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("model", ["run", "model.onnx"])
def test_a_model_gives_what_it_gave(cli, model):
    assert cli("upscale", "in/0.png", "--model", model, "-o", "now.png").status == 0
    assert gap(load("now.png"), load("result.png")) < 0.5


def test_a_result_is_known_as_done(cli):
    assert "already done" in cli("upscale", "in/0.png", "--model", "model.onnx", "-o", "result.png").err


def test_a_checkpoint_resumes(cli, data):
    done = cli("train", "recipe.toml", "--data", data, "-o", "run", "--steps", 3, "--set", "save_every_seconds = 0")
    assert [line.split(":")[0] for line in done.err.splitlines() if line.startswith("step")] == ["step 3"]
    assert load_weights(Path("run/weights.safetensors")).history[0]["steps"] == 3


def test_a_pair_set_opens():
    assert [(pair.photo.name, pair.shown.name) for pair in open_pair_set(Path("pairs"))] == [("0001.png", "0001.png")]


def test_a_study_keeps_its_votes(cli):
    strengths = json.loads(cli("study", "comparison", "--json").out)["strengths"]
    assert sum(model["votes"] for model in strengths.values()) == 2


def test_clusters_still_sort(cli):
    assert cli("inspect", "pairs/shown/0001.png", "--clusters", "clusters.json", "--json").rows[0]["cluster"] in (
        0,
        1,
        2,
    )
