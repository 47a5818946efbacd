from pathlib import Path

import numpy as np
import pytest
from pictures import leaves, photographed, psnr, save, scene, through_lens

import crispen
from crispen.learn.adapt import workshop
from crispen.learn.recipe import Budget
from crispen.sensor.kernels import gaussian


@pytest.fixture(autouse=True)
def few_steps(monkeypatch):
    """So that the outcome does not depend on the machine's speed."""
    monkeypatch.setattr(workshop, "Budget", lambda minutes: Budget(steps=30))


def green(shown, seed):
    return photographed((shown * [0.7, 1, 0.6]).astype(np.uint8), seed)


def test_pairs_teach_a_screens_own_cast(cli):
    for seed in range(4):
        save(leaves(160, seed), f"pairs/shown/{seed}.png")
        save(green(leaves(160, seed), seed), f"pairs/photo/{seed}.png")
    done = cli("adapt", "pairs", "-o", "mine")
    assert done.status == 0, done.err
    assert "1 of 4 pairs, held back" in done.err
    shown = leaves(160, 9)
    before, after = (crispen.restore_screen(green(shown, 9), crop=False, model=name) for name in ("screen", "mine"))
    assert psnr(after, shown) > psnr(before, shown) + 1


def test_a_model_that_is_no_better_is_not_handed_over(cli, monkeypatch):
    for seed in range(4):
        save(through_lens(gaussian(4, 2), 192, seed), f"photos/{seed}.png")
    monkeypatch.setattr(workshop.Run, "train", lambda run, report: None)
    monkeypatch.setattr("crispen.learn.adapt.camera.JUDGING_BATCHES", 2)
    assert cli("adapt", "photos", "-o", "mine").refused("no model was written")
    assert not list(Path("mine").glob("[!.]*"))


@pytest.mark.parametrize(
    ("gains", "is_better"),
    [([1.1, -0.8], False), ([0.1, 0.3], True), ([2], True), ([-1], False), ([2, 3, 2, -0.5], True), ([0, 0], False)],
)
def test_a_gain_that_the_pairs_disagree_on_does_not_count(gains, is_better):
    before = np.linspace(17, 22, len(gains))
    assert workshop.Verdict.of_pictures(before, before + gains, "pairs", 15).is_better == is_better


def test_too_few_pairs_are_refused(cli):
    for side in ("LR", "HR"):
        save(scene(96, 96), f"pairs/{side}/a.png")
    assert cli("adapt", "pairs", "-o", "mine").refused("at least 4")
