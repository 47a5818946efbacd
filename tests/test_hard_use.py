"""Kills, rivals, and machines that are short of room. Each ends in the right result or one clear line."""

import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path

import pytest
from pictures import contents, gap, load, photographed, png_that_claims, save, scene

import crispen
from crispen.learn.training.checkpoint import sole_run_in
from crispen.learn.weights import load_weights

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's limits on a process")


def start(*words, limit=None, prefix=()):
    return subprocess.Popen(
        [*prefix, sys.executable, "-B", "-m", "crispen", *map(str, words)],
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
        stderr=subprocess.PIPE,
        text=True,
    )


def one_line(process):
    lines = process.communicate()[1].splitlines()
    assert (process.returncode, len(lines)) == (1, 1), lines
    return lines[0]


def kill_after(process, has_begun, seconds):
    while process.poll() is None and not has_begun():
        time.sleep(0.005)
    time.sleep(seconds)
    process.kill()
    process.communicate()


@pytest.fixture
def batch(cli):
    for seed in range(24):
        save(scene(128, 96, seed), f"in/{seed}.png")
    cli("upscale", "in", "-o", "calm")
    return contents("calm")


@pytest.fixture
def train(cli, tiny, data):
    return "train", tiny, "--data", data, "--set", "save_every_seconds = 0"


def test_a_batch_survives_kills_at_random_moments(cli, batch):
    dice = random.Random(0)
    for _ in range(4):
        count = len(contents("out"))
        kill_after(start("upscale", "in", "-o", "out"), lambda n=count: len(contents("out")) > n, dice.uniform(0, 0.05))
        assert contents("out", "*.png").items() <= batch.items()
    assert cli("upscale", "in", "-o", "out").status == 0
    assert contents("out", "*.png") == batch


def test_two_runs_on_one_folder_both_end_well(batch):
    runs = [start("upscale", "in", "-o", "out") for _ in range(2)]
    assert [(run.communicate(), run.returncode)[1] for run in runs] == [0, 0]
    assert contents("out") == batch


def test_rivals_with_other_settings_never_replace_each_other(batch):
    runs = {scale: start("upscale", "in", "-o", "out", "--scale", scale) for scale in (2, 3)}
    refused = {scale: run.communicate()[1] for scale, run in runs.items()}
    for name in batch:
        winner = len(load(Path("out", name))) // 96
        assert f"out/{name} exists and was made with other settings" in refused[5 - winner]


def test_a_killed_training_run_ends_as_an_unbroken_one(cli, train):
    kill_after(start(*train, "-o", "cut"), Path("cut/checkpoint.pt").exists, random.Random(1).random())
    assert [cli(*train, "-o", name).status for name in ("cut", "whole")] == [0, 0]
    cut, whole = (load_weights(Path(name, "weights.safetensors")).tensors for name in ("cut", "whole"))
    assert all(cut[name].equal(whole[name]) for name in whole)


def test_training_never_replaces_weights_that_it_cannot_resume(cli, train):
    with sole_run_in(Path("run")):
        assert cli(*train, "-o", "run").refused("another run is training")
    assert cli(*train, "-o", "run").status == 0
    Path("run/checkpoint.pt").write_bytes(Path("run/checkpoint.pt").read_bytes()[:999])
    assert cli(*train, "-o", "run").refused("is damaged")
    Path("run/checkpoint.pt").unlink()
    assert cli(*train, "-o", "run").refused("would replace", status=2)
    assert cli(*train, "-o", "run", "--start", "run").status == 0


def test_a_full_disk_leaves_the_last_checkpoint(cli, train):
    cli(*train, "-o", "run", "--steps", 1)
    before = contents("run", "[cw]*")
    assert "too large" in one_line(start(*train, "-o", "run", limit=(resource.RLIMIT_FSIZE, 200_000)))
    assert contents("run", "[cw]*") == before


@pytest.mark.parametrize("words", ["upscale a.png -o shut", "screen a.png -o shut/a.pdf", "compare a.png -o shut/a"])
def test_a_read_only_folder(cli, words):
    save(scene(), "a.png")
    Path("shut").mkdir(0o555)
    as_a_user = ["setpriv", "--bounding-set=-dac_override"] if os.getuid() == 0 else []
    assert "Permission denied" in one_line(start(*words.split(), prefix=as_a_user))


@pytest.mark.parametrize("command", ["upscale --scale 1", "screen", "inspect"])
def test_a_small_file_that_claims_a_huge_size_under_a_memory_cap(cli, command):
    line = one_line(start(*command.split(), png_that_claims(16_000, 15_000), limit=(resource.RLIMIT_DATA, 600_000_000)))
    assert "memory" in line or "truncated" in line


@pytest.mark.parametrize(("width", "height"), [(1, 3000), (3000, 1), (12_000, 20)])
def test_panoramas_and_strips(width, height):
    pixels = photographed(scene(width, height), noise=1)
    enlarged, cleaned = crispen.upscale(pixels, scale=2), crispen.restore_screen(pixels, tone=0)
    assert (enlarged.shape, cleaned.shape) == ((2 * height, 2 * width, 3), pixels.shape)
    assert max(gap(enlarged, pixels), gap(cleaned, pixels)) < 8
