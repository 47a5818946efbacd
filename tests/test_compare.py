import csv
import json
from pathlib import Path

import cv2
import numpy as np
import pytest
import pyvips
from hypothesis import given
from hypothesis import strategies as st
from pictures import leaves, load, save, scene
from PIL import Image

from crispen.evaluate.comparison import Case, open_comparison
from crispen.evaluate.metrics import bicubic, fidelity
from crispen.evaluate.niqe import load_pristine
from crispen.evaluate.summary import summarise


def means(folder):
    rows = json.loads(Path(folder, "comparison.json").read_text())["summary"]
    return {(row["source"], row["model"], row["metric"]): row["mean"] for row in rows}


def test_bicubic_gives_the_published_figures_on_set5(cli, shared):
    cli("compare", shared / "classic/Set5", "--truth", shared / "classic/Set5", "--models", "bicubic", "-o", "out")
    assert means("out")[None, "bicubic", "psnr"] == pytest.approx(28.42, abs=0.02)
    assert means("out")[None, "bicubic", "ssim"] == pytest.approx(0.810, abs=0.002)


def test_niqe_gives_the_reference_value(shared):
    """By an independent implementation, on the 49 true images of the zoom pairs."""
    pristine = load_pristine(shared / "peers/niqe_pris_params.npz")
    assert np.mean([pristine.niqe(load(file)) for file in shared.glob("zoom/*/hr/*")]) == pytest.approx(6.87, abs=0.05)


def test_our_pristine_model_prefers_sharp_photographs(shared):
    for sharp in map(load, (shared / "classic/Set5").iterdir()):
        assert load_pristine().niqe(sharp) < load_pristine().niqe(cv2.GaussianBlur(sharp, (0, 0), 2))


@pytest.mark.parametrize("pixels", [scene(400, 95), np.zeros((300, 300, 3), np.uint8)], ids=["small", "blank"])
def test_niqe_makes_nothing_up(pixels):
    assert load_pristine().niqe(pixels) is None


@given(st.integers(0, 99), st.integers(1, 30))
def test_fidelity_by_definition(seed, step):
    a = scene(seed=seed)
    assert fidelity(a, a, 4) == {"psnr": 100, "ssim": pytest.approx(1)}
    assert fidelity(a + step, a, 4)["psnr"] == pytest.approx(20 * np.log10(255**2 / 219 / step), abs=0.01)


def test_intervals_cover_the_true_mean_95_times_in_100():
    samples = np.random.default_rng(0).normal(30, 2, (400, 5))
    tables = (summarise([Case(0, "", "", (1, 1), False, {"a": {"psnr": x}}) for x in row], ["a"]) for row in samples)
    found = [table["psnr"]["a"] for table in tables]
    assert np.mean([abs(one.mean - 30) < one.margin for one in found]) == pytest.approx(0.95, abs=0.03)


def test_models_and_another_tools_folder(cli):
    names = ["cctv/a", "cctv/a_b", "=<i>drone/c", "cctv/wrong size", "cctv/no truth"]
    for seed, name in enumerate(names):
        truth = leaves(200, seed)
        save(bicubic(truth, 0.25), f"in/{name}_LR.png")
        save(truth[: 160 if "wrong" in name else 200], f"other/{Path(name).name}_out.webp", lossless=True)
        save(truth, f"true/{name.replace('no truth', 'stray')}_HR.png")
    Path("in/cctv/broken.jpg").write_text("no picture")

    done = cli("compare", "in", "--truth", "true", "--models", "bicubic, photo,perfect=other", "-o", "out")
    comparison, found = open_comparison(Path("out")), means("out")
    assert done.status == 1
    assert {case.name for case in comparison.cases} == {f"{name}_LR.png" for name in names[:3]}
    assert found["cctv", "bicubic", "psnr"] < found["cctv", "photo", "psnr"] < found["cctv", "perfect", "psnr"] == 100
    assert comparison.megabytes["photo"] > comparison.megabytes["bicubic"]
    page = Path("out/report.html").read_text("utf-8")
    for cause in ("is 200×160, and should be 200×200", "has no true image", "no input has its name", "broken.jpg"):
        assert cause in done.err
        assert cause in page
    assert "<i>" not in page
    assert "own pristine model" in page
    rows = list(csv.DictReader(Path("out/scores.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["source"]) == (9, "'=<i>drone")


def test_a_large_image_is_judged_on_its_middle_and_a_broken_model_is_named(cli):
    pixels = scene(60, 30)
    save(pixels, "in/a.png")
    save(bicubic(pixels, 4), "other/a.png")
    Path("bad.onnx").write_text("no model")
    done = cli("compare", "in", "--models", "bad.onnx,other", "--side", 20, "-o", "out")
    comparison = open_comparison(Path("out"))
    assert (done.status, comparison.models, "bad.onnx" in done.err) == (1, ["other"], True)
    assert np.array_equal(load(comparison.result(comparison.cases[0], "other")), load("other/a.png")[20:100, 80:160])


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--models", "phto"], "neither a model"),
        (["--models", "photo,photo"], "only once"),
        (["--truth", "nowhere"], "does not exist"),
        (["--niqe", "in/a.png"], "not a readable .npz"),
        (["-o", "."], "folder of its own"),
    ],
)
def test_refusals(cli, words, cause):
    save(scene(), "in/a.png")
    assert cli("compare", "in", *words).refused(cause, status=2)


def test_twelve_bit_frames_score_as_their_eight_bit_twins(cli):
    grey = leaves(120)[..., 1].copy()
    grey[:4], grey[4:8] = 0, 255
    save(grey, "in/eight/a.png")
    save(grey.astype(np.uint16) * 16, "in/twelve/a.tif")
    cli("compare", "in", "--truth", "in", "--models", "bicubic", "-o", "out")
    assert means("out")["twelve", "bicubic", "psnr"] == means("out")["eight", "bicubic", "psnr"]


@pytest.mark.parametrize("orientation", [3, 6])
def test_a_tool_that_ignores_rotation_and_profile_is_not_punished(cli, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    save(scene(), "in/a.png", exif=exif, icc_profile=bytes(pyvips.Image.profile_load("p3")))
    save(bicubic(scene(), 4), "other/ax4.png")
    assert cli("compare", "in", "--models", "other", "-o", "out").status == 0
    assert means("out")[None, "other", "consistency"] > 38


def test_inputs_are_the_users_pictures_and_a_failed_run_keeps_the_last(cli):
    for name in ("in/a.jpg", "in/a.png", "elsewhere/b.png"):
        save(scene(), name)
    cli("upscale", "in", "-o", "results/mine")
    cli("upscale", "elsewhere", "-o", "results/mine")
    cli("upscale", "in")
    Path("in/linked").symlink_to(Path("elsewhere").absolute())
    Path("elsewhere/loop").symlink_to(Path("in").absolute())
    for output in ("in/first", "second"):
        assert cli("compare", "in", "--models", "results", "-o", output).status == 0
    assert cli("compare", "in", "--models", "elsewhere", "-o", "second", "--overwrite").status == 1
    kept = open_comparison(Path("second"))
    assert [case.name for case in kept.cases] == ["a.jpg", "a.png", "linked/b.png"]
    assert all(kept.result(case, "results").is_file() for case in kept.cases)
