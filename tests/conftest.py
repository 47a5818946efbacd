import json
import shutil
import sys
import threading
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings
from pictures import page, scene, through_lens
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from crispen.cli.main import main
from crispen.sensor.kernels import gaussian
from crispen.web.server import Server

settings.register_profile("quick", max_examples=15, derandomize=True, deadline=None, database=None)
settings.load_profile("quick")
SHARED = Path(__file__).parents[2] / "shared" / "data"


@dataclass
class Done:
    status: int
    out: str
    err: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.out.splitlines()]

    def refused(self, cause, status=1):
        return self.status == status and cause in self.err and len(self.err.splitlines()) == 1


@pytest.fixture
def cli(tmp_path, monkeypatch, capfd):
    """Run the command in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*words):
        monkeypatch.setattr(sys, "argv", ["crispen", *map(str, words)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as exit:
            main()
        return Done(exit.value.code, *capfd.readouterr())

    return run


@pytest.fixture
def serve():
    """Serve an app on loopback, and give its link."""
    running = []

    def start(app):
        server = Server(app, "127.0.0.1", 0)
        running.append((server, threading.Thread(target=server.run)))
        running[-1][1].start()
        return server.link

    yield start
    for server, thread in running:
        server.uvicorn.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def browser():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on the path")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def tab(browser):
    """A browser's page, on which no script may fail."""
    tab, errors = browser.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    yield tab
    tab.close()
    assert not errors


@pytest.fixture
def shared():
    if not SHARED.is_dir():
        pytest.skip("needs the shared data beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    """A tiny training folder."""
    folder = tmp_path_factory.mktemp("data")
    for number in range(3):
        shown = scene(192, 192, seed=number)
        pictures = {
            "photos": shown,
            "sensor": through_lens(gaussian(1.2 + number, 1.2 + number), seed=number),
            "screenshots": page(192, 192, seed=number),
            "captures/shown": shown,
            "captures/photo": (np.roll(shown, 1, 1) * 0.7 + 20).astype(np.uint8),
        }
        for name, pixels in pictures.items():
            (folder / name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels).save(folder / name / f"{number}.png")
    return folder


@pytest.fixture
def tiny():
    """A recipe that trains in a moment."""
    return str(Path(__file__).with_name("tiny.toml"))
