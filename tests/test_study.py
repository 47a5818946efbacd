"""With scripted raters, whose preferences are planted."""

import re
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import httpx
import numpy as np
import pytest
from pictures import leaves, save
from playwright.sync_api import expect

from crispen.evaluate.metrics import bicubic
from crispen.evaluate.study import Study
from crispen.web.ballot import ballot

PLANTED = {"alpha-net": 0.6, "beta-net": 0.3, "gamma-net": 0.1}
IMAGES = 6


@pytest.fixture
def folder(cli):
    """Each model is further from the input than the last."""
    for number in range(IMAGES):
        small = leaves(100, number)[:40]
        save(small, f"in/camera{number % 2}/<u>{number}.png")
        for rank, model in enumerate(PLANTED):
            save(bicubic(small, 4) // 2 * 2 + 3 * rank, f"{model}/<u>{number}.png")
    assert cli("compare", "in", "--models", ",".join(PLANTED), "-o", "out").status == 0
    return Path("out").absolute()


def test_fifty_raters_at_once_reveal_their_preferences_and_see_no_name(cli, folder, serve):
    study = Study(folder)
    link, comparison = serve(ballot(study)), study.comparison
    models = {comparison.result(case, model).read_bytes(): model for case in comparison.cases for model in PLANTED}

    def rate(seed):
        random, seen, orders = np.random.default_rng(seed), [], []
        with httpx.Client(base_url=link, timeout=120, verify=False, event_hooks={"response": [seen.append]}) as client:
            client.get("/")
            state = client.post("/api/raters", json={"name": f"=script {seed}"}).json()
            while state["next"]:
                url = f"/api/raters/{state['token']}/{state['next']['image']}"
                orders.append([models[client.get(f"{url}/{place}").content] for place in range(3)])
                place = random.choice(3, p=[PLANTED[model] for model in orders[-1]])
                state = client.put(url, json={"place": int(place)}).json()
        for answer in seen:
            assert not re.search(rb"a-net|camera|<u>|last-modified", answer.content + str(answer.headers).encode())
        return orders

    with ThreadPoolExecutor(50) as pool:
        firsts = [order[0] for orders in pool.map(rate, range(50)) for order in orders]
    assert all(60 < firsts.count(model) < 140 for model in PLANTED)

    (verdict,) = cli("study", folder, "--results", "--json").rows
    assert sum(sum(counts.values()) for counts in verdict["by_source"].values()) == 50 * IMAGES
    for model, planted in PLANTED.items():
        found = verdict["strengths"][model]
        assert found["strength"] == pytest.approx(planted, abs=0.12)
        assert found["low"] < found["strength"] < found["high"] < found["low"] + 0.3
    assert verdict["agreement"]["consistency"]["pairs"] == pytest.approx(0.75, abs=0.1)
    assert "\n'=script" in (folder / "votes.csv").read_text("utf-8")


def test_votes_survive_a_kill_and_count_once(cli, folder):
    command = [sys.executable, "-m", "crispen", "study", folder, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            with httpx.Client(base_url=re.search(r"http\S+", server.stderr.readline())[0], timeout=60) as client:
                first = client.post("/api/raters", json={"name": "Script Ä"}).json()
                for place in (0, 2):
                    client.put(f"/api/raters/{first['token']}/{first['next']['image']}", json={"place": place})
        finally:
            server.send_signal(signal.SIGKILL)
    study = Study(folder)
    assert [vote.place for vote in study.votes()] == [2]
    assert len(study.remaining(study.join(" script  a\u0308"))) == IMAGES - 1
    assert cli("compare", "in", "-o", folder, "--overwrite").refused("never replaced", status=2)


def test_a_newer_study_is_refused(cli, folder):
    with closing(sqlite3.connect(folder / "study.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    assert cli("study", folder, "--results").refused("newer crispen")


def test_voting_by_keyboard_and_resuming(folder, serve, tab):
    tab.goto(serve(ballot(study := Study(folder))))
    tab.get_by_label("Your name").fill("<b>script")
    tab.keyboard.press("Enter")
    expect(tab.locator("#count")).to_have_text(f"<b>script: 0 of {IMAGES} done")
    tab.keyboard.press("2")
    expect(tab.locator("#vote")).to_be_enabled()
    tab.keyboard.press("Enter")
    expect(tab.locator("#count")).to_contain_text(f"1 of {IMAGES}")
    tab.reload()
    tab.get_by_role("button", name="Start").click()
    expect(tab.locator("#count")).to_contain_text(f"1 of {IMAGES}")
    assert [vote.place for vote in study.votes()] == [1]


def test_the_report_needs_nothing_beside_it(folder, tab):
    tab.goto((folder / "report.html").rename("moved.html").absolute().as_uri())
    expect(tab.locator(".pane .label")).to_have_text(["Input", *PLANTED])
    tab.locator(".panes").press("+")
    assert len({image.get_attribute("style") for image in tab.locator(".pane img").all()}) == 1
    assert all(image.evaluate("image => image.naturalWidth") for image in tab.locator(".pane img").all())
    tab.get_by_role("button", name="Slider").click()
    expect(tab.get_by_role("slider")).to_be_visible()
