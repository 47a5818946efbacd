import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
from pictures import load, save, scene, through_lens

import crispen
from crispen.learn.kernelgan import as_kernel, kernelgan
from crispen.sensor.kernels import covariance, describe, gaussian

LENSES = {"sharp": gaussian(1.2, 1.2), "soft": gaussian(3.6, 3.6), "smeared": gaussian(4.5, 1.5, 45)}


def error(kernel, truth):
    return abs(covariance(kernel) - covariance(truth)).mean()


@pytest.mark.parametrize(("noise", "quality"), [(0, None), (8, None), (1, 70)])
def test_the_estimate_beats_the_mean_kernel(tmp_path, noise, quality):
    found, guessed = [], []
    for kernel in LENSES.values():
        pixels = through_lens(kernel, noise=noise)
        image = save(pixels, tmp_path / "a.jpg", quality=quality) if quality else pixels
        found.append(error(crispen.inspect(image)["kernel"], kernel))
        guessed.append(error(sum(LENSES.values()), kernel))
    assert np.mean(found) < np.mean(guessed) / 2


def test_noise_is_told_in_levels():
    none, some, much = (crispen.inspect(through_lens(LENSES["soft"], noise=noise))["noise"] for noise in (0, 3, 10))
    assert none < 1 < some < much == pytest.approx(10, rel=0.3)


@pytest.mark.parametrize(("degrees", "words"), [(0, "horizontally"), (45, "down to the right"), (135, "up to the")])
def test_a_smear_is_described_the_right_way_round(degrees, words):
    assert words in describe(gaussian(4.5, 1.5, degrees))
    assert words in crispen.inspect(through_lens(gaussian(4.5, 1.5, degrees)))["blur"]


def test_inspect_writes_only_when_asked(cli):
    save(through_lens(LENSES["soft"]), "a.png")
    (row,) = cli("inspect", "a.png", "--json").rows
    assert np.shape(row["kernel"]) == (33, 33)
    assert np.sum(row["kernel"]) == pytest.approx(1, abs=1e-3)
    assert [file.name for file in Path().iterdir()] == ["a.png"]
    assert cli("inspect", "a.png", "-o", "kernel.png").status == 0
    assert load("kernel.png")[132, 132, 0] > 200 > load("kernel.png")[0, 0, 0]


@pytest.mark.parametrize(("pixels", "cause"), [(scene(63, 90), "too small"), (np.full((99, 99), 9, np.uint8), "flat")])
def test_no_kernel_is_made_up(cli, pixels, cause):
    assert cli("inspect", save(pixels, "a.png")).refused(cause)


def test_kernelgans_filter_is_turned_into_a_point_image():
    taps = np.zeros((13, 13))
    taps[6, 6], taps[6, 8] = 0.8, 0.2  # it gathers from the right, so a point's light spreads to the left
    line = as_kernel(taps).sum(0)
    assert line @ (np.arange(33) - 16) == pytest.approx(0, abs=0.05)
    assert line @ (np.arange(33) - 16) ** 3 < -5


def test_kernelgan_gives_a_centred_kernel():
    kernel = kernelgan(through_lens(LENSES["soft"]), steps=450)
    moments = cv2.moments(kernel)
    assert (moments["m00"], moments["m10"], moments["m01"]) == pytest.approx((1, 16, 16), abs=0.2)
    assert kernel[8:-8, 8:-8].sum() > 0.8


def test_cluster_finds_the_cameras_and_inspect_uses_them(cli):
    for name, kernel in LENSES.items():
        for seed in range(3):
            save(through_lens(kernel, seed=seed), f"all/=<{name}>/{seed}.png")
    rows = cli("cluster", "all", "-o", "found", "--json").rows
    groups = {(row["source"], row["cluster"]) for row in rows}
    assert len(groups) == len({cluster for _, cluster in groups}) == 3
    assert ("=<sharp>", 0) in groups
    assert cli("inspect", rows[0]["input"], "--clusters", "found", "--json").rows[0]["cluster"] == rows[0]["cluster"]
    assert "<sharp>" not in Path("found/report.html").read_text("utf-8")
    assert next(csv.DictReader(Path("found/images.csv").read_text("utf-8-sig").splitlines()))["source"][0] == "'"
    assert cli("cluster", "all", "-o", "found").refused("--overwrite", status=2)
    cli("cluster", "all", "-o", "found", "-k", 2, "--overwrite")
    assert len(json.loads(Path("found/clusters.json").read_text())["centres"]) == 2
