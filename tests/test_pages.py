"""The pages, in Chromium."""

import numpy as np
import pytest
from pictures import load, on_monitor, photographed, save, scene
from pictures import page as slide
from playwright.sync_api import expect

from crispen.web.app import make_app
from crispen.web.slideshow import slideshow

MODELS = {"screen": {"screen": "screen"}, "upscale": {"photo": "photo", "faithful": "faithful"}}
CORNERS = [[120, 150], [850, 120], [830, 560], [140, 540]]


def test_from_a_photo_to_a_download(tab, serve, tmp_path):
    tab.goto(serve(make_app(MODELS)))
    tab.set_input_files("#files", save(photographed(on_monitor(slide(), CORNERS)), tmp_path / "<b>one.png"))
    expect(tab.locator("#list")).to_contain_text("<b>one.png1920 × ")

    tab.get_by_role("slider", name="Before and after").press("ArrowRight")
    expect(tab.get_by_role("slider", name="Before and after")).to_have_attribute("aria-valuenow", "55")
    tab.locator(".panes").press("t")
    assert tab.locator(".pane img").last.bounding_box()["width"] == pytest.approx(1920)

    tab.get_by_role("button", name="Adjust corners").click()
    tab.locator(".handle").first.hover()
    tab.mouse.down()
    tab.mouse.move(600, 330)
    expect(tab.locator("#editor canvas")).to_be_visible()
    tab.mouse.up()
    with tab.expect_request("**/api/jobs") as sent:
        tab.get_by_role("button", name="Use these corners").click()
    moved = abs(np.array(sent.value.post_data_json["corners"].split(","), float).reshape(4, 2) - CORNERS).max(1)
    assert moved[0] > 30 > 4 > moved[1:].max()

    tab.get_by_role("button", name="Enlarge").click()
    tab.select_option("#scale", "1")
    expect(tab.locator("#list")).to_contain_text("960 × 720")
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download").click()
    assert load(download.value.path()).shape == (720, 960, 3)


def test_a_broken_upload_says_why(tab, serve):
    tab.goto(serve(make_app(MODELS)))
    tab.set_input_files("#files", {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": b"text"})
    expect(tab.locator("#state")).to_contain_text("Not a JPEG")


def test_the_slideshow_goes_by_keys(tab, serve, tmp_path):
    tab.goto(serve(slideshow([save(scene(seed=n), tmp_path / f"{n}.tif") for n in range(2)], 0)))
    tab.get_by_role("button", name="Start").click()
    tab.keyboard.press("Space")
    expect(tab.locator("#stage img")).to_have_attribute("src", "/pictures/1")
    expect(tab.locator("#stage img")).to_have_js_property("naturalWidth", 40)
    tab.keyboard.press("Space")
    expect(tab.locator("#place")).to_contain_text("That was the last")
