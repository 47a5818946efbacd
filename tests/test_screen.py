import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pictures import gap, load, on_monitor, page, photographed, psnr, save, scene
from PIL import ExifTags, Image
from pypdf import PdfReader

import crispen
from crispen.screen import burst, deck, geometry
from crispen.screen.find import find_screen
from crispen.screen.flatten import flatten
from crispen.screen.paper import whiten_paper

CORNERS = np.array([[150, 140], [820, 170], [800, 540], [130, 560]])


def viewed(aspect, yaw, pitch, focal=0.68, photo=(4000, 3000)):
    """The corners of a rectangle through a pinhole camera."""
    rectangle = np.column_stack([(geometry.UNIT_SQUARE - 0.5) * [aspect, 1], np.zeros(4)])
    points = rectangle @ cv2.Rodrigues(np.array([pitch, yaw, 0.03]))[0].T + [0.1, 0, 3.2 * focal]
    return points[:, :2] / points[:, 2:] * focal * np.hypot(*photo) + np.divide(photo, 2)


@given(st.floats(0.5, 2.2), st.floats(-0.6, 0.6), st.floats(-0.4, 0.4))
def test_true_aspect_is_recovered(aspect, yaw, pitch):
    assert geometry.true_aspect(viewed(aspect, yaw, pitch), (4000, 3000)) == pytest.approx(aspect, rel=0.01)


def test_true_aspect_through_a_long_lens():
    assert geometry.true_aspect(viewed(1.6, 0.5, 0.3, focal=1.8), (4000, 3000)) == pytest.approx(1.6, rel=0.02)


@pytest.mark.parametrize(
    ("seen", "size"),
    [
        ((1500, 850), (1920, 1080)),
        ((320, 180), (1280, 720)),
        ((3500, 1970), (2560, 1440)),
        ((1000, 1000), (1920, 1920)),
    ],
)
def test_default_size(seen, size):
    assert geometry.default_size(geometry.frame(seen) + 100, (4000, 3000)) == pytest.approx(size, abs=2)


def test_corners_are_outer_corners_and_can_turn_the_result():
    photo, corners = scene(60, 40), geometry.frame((30, 20)) + np.array([10, 5])
    assert np.array_equal(flatten(photo, corners, (30, 20)), photo[5:25, 10:40])
    assert np.array_equal(flatten(photo, np.roll(corners, -1, 0), (20, 30)), np.rot90(photo[5:25, 10:40]))


@pytest.mark.parametrize("period", [2.2, 2.7, 3.2])
def test_flattening_makes_no_moire(period):
    lattice = np.dstack([128 + 100 * np.cos(np.arange(900) * 2 * np.pi / period) * np.ones((600, 1))] * 3)
    corners = np.array([[20, 20], [880, 30], [870, 580], [30, 570]])
    assert flatten(lattice.astype(np.uint8), corners, (300, 200)).std() < 3


def test_what_lies_outside_the_photo_is_black():
    result = crispen.restore_screen(
        scene(60, 40), corners=[(-30, 0), (60, 0), (60, 40), (-30, 40)], size=(90, 40), tone=0
    )
    assert result[:, :26].max() == 0
    assert gap(result[:, 30:], scene(60, 40)) < 5


def test_the_screen_is_found(cli):
    row = cli(
        "screen", save(photographed(on_monitor(page(), CORNERS), gain=0.85), "a.jpg"), "--size", "640x360", "--json"
    ).rows[0]
    assert abs(np.array(row["corners"]) - CORNERS).max() < 2.5
    assert psnr(cv2.blur(load("a_screen.png"), (5, 5)), cv2.blur(page(), (5, 5))) > 21


@pytest.mark.parametrize("pixels", [page(), scene(400, 300), scene(1, 1), scene(500, 2)])
def test_a_close_up_is_not_cropped(pixels):
    assert find_screen(photographed(pixels))[0] is None


def test_not_cropping_is_said(cli):
    done = cli("screen", save(photographed(page()), "a.jpg"), "--json")
    assert done.rows[0]["corners"] is None
    assert "not cropped" in done.err


def test_bands_go_and_paper_turns_white():
    photo = photographed(page(), gain=0.75)
    untoned, toned = (crispen.restore_screen(photo, crop=False, tone=tone) for tone in (0, 1))
    assert psnr(untoned, page() * 0.75) > psnr(photo, page() * 0.75) + 4
    assert np.median(toned[80:], axis=(0, 1)).min() > 245


@pytest.mark.parametrize("shown", [page(), 255 - page(size=24), page(1280, 720, size=40)])
def test_a_clean_screenshot_passes_through(shown):
    assert psnr(crispen.restore_screen(shown), shown) >= 38


def test_a_slanted_screen_gets_its_tone_even_without_moire():
    photo = on_monitor((page() * 0.7).astype(np.uint8), CORNERS)
    assert np.median(crispen.restore_screen(photo, corners=CORNERS, size=(320, 180))[40:]) > 245


def shots(count, seed=0):
    random = np.random.default_rng(seed)
    places = [CORNERS + random.uniform(-12, 12, (4, 2)) * (number > 0) for number in range(count)]
    return [
        photographed(on_monitor(page(seed=seed), corners), number, noise=14, gain=0.85)
        for number, corners in enumerate(places)
    ]


def test_a_burst_beats_one_shot():
    photos, options = shots(5), {"corners": CORNERS, "size": (640, 360), "tone": 0}
    one, five = (crispen.restore_screen(given, **options)[4:-4, 4:-4] for given in (photos[0], photos))
    truth = page()[4:-4, 4:-4] * 0.85
    assert psnr(five, truth) > psnr(one, truth) + 1


def test_a_burst_leaves_out_other_slides_even_the_first(cli):
    files = [
        save(photo, f"{number}.png") for number, photo in enumerate([*shots(1, seed=1), *shots(3), scene(960, 720)])
    ]
    done = cli("screen", *files, "--burst", "-o", "out.png", "--size", "640x360", "--json")
    assert done.status == 0
    assert [row.get("output") for row in done.rows] == [None, "out.png", "out.png", "out.png", None]
    assert "something else" in done.rows[0]["skipped"]


@pytest.mark.parametrize("kept", [0, 5000], ids=["empty", "cut short"])
def test_the_first_shots_corners_are_not_given_to_another(cli, kept):
    files = [save(photo, f"{number}.png") for number, photo in enumerate(shots(3))]
    Path(files[0]).write_bytes(Path(files[0]).read_bytes()[:kept])
    done = cli("screen", *files, "--burst", "-o", "out.png", "--corners", "9,9,900,9,900,600,9,600", "--json")
    assert ["first photo" in row["error"] for row in done.rows] == [False, True, True]
    assert not Path("out.png").exists()


def test_a_burst_takes_changed_small_print_from_one_shot():
    first = page(960, 540)
    second = first.copy()
    for shown, figure in ((first, "1184 3097"), (second, "7302 8451")):
        cv2.putText(shown, figure, (820, 300), cv2.FONT_HERSHEY_PLAIN, 1, (120, 120, 120), 1, cv2.LINE_AA)
    one, other = photographed(first, 0, noise=2), photographed(second, 1, noise=2)
    merged, left_out = burst.merge(one, [other])
    assert not left_out
    assert gap(merged[288:302, 820:915], one[288:302, 820:915]) < 1 < gap(merged, one)


@pytest.mark.parametrize("shaken", [0, 2])
def test_a_burst_leaves_out_a_shaken_shot(cli, shaken):
    photos = shots(3)
    photos[shaken] = cv2.blur(photos[shaken], (5, 3))
    files = [save(photo, f"{number}.png") for number, photo in enumerate(photos)]
    rows = cli("screen", *files, "--burst", "-o", "out.png", "--size", "640x360", "--json").rows
    assert ["blurred" in row.get("skipped", "") for row in rows] == [number == shaken for number in range(3)]


def test_a_screen_that_runs_off_the_photo_is_not_sheared():
    turn = cv2.getRotationMatrix2D((600, 360), 8, 1)
    corners = cv2.transform(np.array([[[150.0, 110], [1050, 110], [1050, 616], [150, 616]]]), turn)[0]
    found, _ = find_screen(photographed(on_monitor(page(), corners), gain=0.85))
    assert abs((found[2] - found[1]) - (corners[2] - corners[1])).max() < 8


def test_an_uncropped_photo_keeps_its_shape_in_a_given_size():
    result = crispen.restore_screen(photographed(page(180, 240)), size=(320, 120))
    assert result.shape == (120, 320, 3)
    assert result[:, :114].max() == result[:, 206:].max() == 0
    assert result[:, 116:204].mean((0, 2)).min() > 100


def test_results_go_into_a_deck_as_they_are_and_are_not_bound_twice(cli):
    for number, photo in enumerate(shots(2)):
        save(photo, f"talk/{number}.png")
    cli("screen", "talk", "--burst", "--size", "320x180", "--tone", 0)
    assert len(cli("screen", "talk", "-o", "talk.pdf", "--size", "160x90", "--json").rows) == 2
    cli("screen", "talk/0_screen.png", "-o", "done.pdf")
    assert gap(PdfReader("done.pdf").pages[0].images[0].image, load("talk/0_screen.png")) < 5


@pytest.mark.parametrize("options", [["-o", "talk.pdf"], ["--burst", "-o", "talk.png"]])
def test_a_result_that_lacks_a_damaged_photo_never_passes_for_done(cli, options):
    files = [save(photographed(page(320, 180), number), f"talk/{number}.jpg") for number in range(3)]
    files[2].write_bytes(files[2].read_bytes()[:5000])
    for _ in range(2):
        done = cli("screen", "talk", "--no-crop", *options, "--json")
        assert (done.status, ["truncated" in row.get("error", "") for row in done.rows].count(True)) == (1, 1)
        assert Path(options[-1]).is_file()


def test_a_deck_is_made_though_tesseract_has_no_languages(cli, monkeypatch, tmp_path):
    monkeypatch.setenv("TESSDATA_PREFIX", str(tmp_path))
    monkeypatch.setattr(deck, "_reads_english", deck._reads_english.__wrapped__)
    assert cli("screen", save(page(), "a.png"), "-o", "a.pdf").status == 0


def test_a_deck_is_in_shooting_order_and_searchable(cli):
    times = {"a": "10:00:09", "b10": None, "b2": None, "c": "10:00:01"}
    titles = {"a": "Fourth slide", "b10": "Third slide", "b2": "Second slide", "c": "First slide"}
    for name, time in times.items():
        exif = Image.Exif()
        exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: f"2026:05:01 {time}"} if time else {}
        save(page(960, 200, title=titles[name], size=30), f"talk/{name}.jpg", exif=exif, quality=95)
    done = cli("screen", "talk", "--no-crop", "-o", "talk.pdf", "--json")
    assert [(Path(row["input"]).stem, row["output"]) for row in done.rows] == [
        (name, "talk.pdf") for name in ("c", "b2", "b10", "a")
    ]
    pages = PdfReader("talk.pdf").pages
    assert gap(pages[0].images[0].image, load("talk/c.jpg")) < 5
    if shutil.which("tesseract"):
        assert all(
            word in sheet.extract_text()
            for word, sheet in zip(["First", "Second", "Third", "Fourth"], pages, strict=True)
        )
    assert "4 already done" in cli("screen", "talk", "--no-crop", "-o", "talk.pdf").err


def test_a_busy_page_stays_small_without_tesseract(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert cli("screen", save(scene(1920, 1080), "a.png"), "--no-crop", "-o", "a.pdf").status == 0
    assert Path("a.pdf").stat().st_size < 410_000


def test_a_pale_panel_survives_whitening_and_a_pale_sky_is_left_alone():
    shown = page()
    shown[:, 540:] = 232
    result = whiten_paper((shown * np.linspace(0.88, 0.96, 360)[:, None, None]).astype(np.uint8))
    assert np.quantile(result[80:, :500], 0.3) == 255
    assert 228 < np.median(result[80:, 560:]) < 242
    landscape = np.vstack([np.full((220, 640, 3), 225, np.uint8), scene(640, 140) // 2])
    assert np.array_equal(whiten_paper(landscape), landscape)
