import json
from pathlib import Path

import numpy as np
import pytest
from pictures import leaves, load, on_monitor, page, photographed, psnr, save, scene

from crispen.errors import CrispenError
from crispen.pairs.match import covered_box
from crispen.pairs.pairset import open_pair_set

CORNERS = [[120, 150], [850, 120], [830, 560], [140, 540]]


def test_photos_are_matched_aligned_and_averaged(cli):
    pictures = {"page": page(), "other": page(seed=1), "leaves": leaves(640)[:360], "unused": page(seed=2)}
    for name, pixels in pictures.items():
        save(pixels, f"pictures/{name}.png")
    shots = {"a": "leaves", "b": "page", "c": "other", "d": "page"}
    for seed, (shot, name) in enumerate(shots.items()):
        save(photographed(on_monitor(pictures[name], np.add(CORNERS, seed)), seed, gain=0.8), f"photos/{shot}.png")
    save(photographed(on_monitor(page(seed=9), CORNERS)), "photos/stranger.png")

    done = cli("capture", "align", "photos", "pictures", "-o", "pairs", "--json")
    rows = {Path(row["input"]).stem: row for row in done.rows}
    assert done.status == 1
    assert "error" in rows.pop("stranger")
    assert {shot: Path(row["picture"]).stem for shot, row in rows.items()} == shots
    assert abs(np.subtract(rows["a"]["corners"], CORNERS)).max() < 1
    assert rows["b"]["output"] == rows["d"]["output"]
    pairs = open_pair_set(Path("pairs"))
    assert len(pairs) == 3
    assert all(psnr(load(photo), load(shown) * 0.8) > psnr(load(photo), load(shown)) + 3 for photo, shown in pairs)
    assert "stranger.png" in Path("pairs/report.html").read_text("utf-8")

    cli("capture", "align", "photos", "pictures", "-o", "pairs", "--reduce", 4, "--overwrite")
    photo, shown = map(load, open_pair_set(Path("pairs"))[0])
    assert shown.shape[:2] == (4 * photo.shape[0], 4 * photo.shape[1])


@pytest.mark.parametrize(
    ("corners", "is_enough"),
    [
        (CORNERS, True),
        ([[-400, -100], [1500, -100], [1500, 970], [-400, 970]], True),  # a close-up of its middle
        ([[126, 153], [860, 118], [1991, 1255], [40, 897]], False),  # fitted to a title that other slides share
    ],
)
def test_photo_and_picture_must_share_much_of_one(corners, is_enough):
    assert (covered_box((640, 360), np.array(corners, float), (960, 720)) is not None) == is_enough


def test_div2k_folders_are_a_pair_set(tmp_path):
    photo = save(scene(10, 6), tmp_path / "DIV2K_train_LR_bicubic/X4/0001x4.png")
    shown = save(scene(), tmp_path / "DIV2K_train_HR/0001.png")
    assert open_pair_set(tmp_path) == [(photo, shown)]
    save(scene(), tmp_path / "DIV2K_train_HR/0002.png")
    with pytest.raises(CrispenError, match=r"0002\.png has no partner"):
        open_pair_set(tmp_path)


def test_a_newer_pair_set_is_refused(tmp_path):
    for side in ("photo", "shown"):
        save(scene(), tmp_path / side / "a.png")
    (tmp_path / "pairs.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(CrispenError, match="newer crispen"):
        open_pair_set(tmp_path)
