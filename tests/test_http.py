import io
import json
import os
import re
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient
from pictures import load, on_monitor, page, photographed, scene
from pypdf import PdfReader

import crispen
from crispen.images.view import encoded
from crispen.web import app as web
from crispen.web.guard import Guard

MODELS = {"screen": {"screen": "screen"}, "upscale": {"photo": "photo"}}
CORNERS = [[120, 150], [850, 120], [830, 560], [140, 540]]


@pytest.fixture
def app():
    return web.make_app(MODELS)


@pytest.fixture
def client(app, serve):
    with httpx.Client(base_url=serve(app), timeout=120, trust_env=False) as client:
        yield client


def finished(client, pixels, name, **options):
    photo = client.post("/api/photos", params={"name": name}, content=encoded(pixels)).json()
    job = client.post("/api/jobs", json={"photos": [photo["id"]], **options}).json()
    return client.get(f"/api/jobs/{job['id']}?wait=60").json()


def test_twenty_at_once_equal_the_python_call_and_leave_nothing(app, client):
    def enlarged(seed):
        return load(io.BytesIO(client.post("/api/upscale?scale=2", content=encoded(scene(seed=seed))).content))

    with ThreadPoolExecutor(20) as pool:
        for seed, result in enumerate(pool.map(enlarged, range(20))):
            assert np.array_equal(result, crispen.upscale(scene(seed=seed), 2))
    assert not app.state.desk.photos


def test_a_screen_with_corners(client):
    photo = encoded(photographed(on_monitor(page(), CORNERS)))
    options = {"corners": ",".join(map(str, np.ravel(CORNERS))), "size": "320x180"}
    answer = client.post("/api/screen", params=options, content=photo)
    assert load(io.BytesIO(answer.content)).shape == (180, 320, 3)
    assert json.loads(answer.headers["crispen-job"])["corners"] == CORNERS


def test_bundles_keep_every_result_and_names_stay_text(client):
    names = ['../é"\r\nX: y.png'] * 2
    ids = [finished(client, scene(seed=n), name, job="screen", crop=False)["id"] for n, name in enumerate(names)]
    assert "x" not in client.get(f"/api/jobs/{ids[0]}/result").headers
    archive, deck = (client.get(f"/api/results.{kind}?jobs={','.join(ids)}").content for kind in ("zip", "pdf"))
    assert zipfile.ZipFile(io.BytesIO(archive)).namelist() == ['é"X: y_screen.png', 'é"X: y_screen-2.png']
    assert len(PdfReader(io.BytesIO(deck)).pages) == 2


def test_a_cancelled_job_is_gone(client):
    photo = client.post("/api/photos", content=encoded(np.zeros((2000, 2000, 3), np.uint8))).json()
    job = client.post("/api/jobs", json={"job": "upscale", "photos": [photo["id"]]}).json()
    assert client.get(f"/api/jobs/{job['id']}/result").status_code == 409
    assert client.delete(f"/api/jobs/{job['id']}").status_code == 204
    assert client.get(f"/api/jobs/{job['id']}").status_code == 404


@pytest.mark.parametrize(
    ("query", "body", "status", "cause"),
    [
        ("", b"not a picture", 422, "not a JPEG"),
        ("", encoded(scene(80, 80))[:900], 422, "damaged"),
        ("", bytes(20_001), 413, "limit"),
        ("scale=9", encoded(scene()), 400, "from 1 to 8"),
        ("tone=0", encoded(scene()), 400, "no option tone"),
        ("model=mine.pth", encoded(scene()), 400, "must be one of photo"),
    ],
    ids=range(6),
)
def test_bad_requests_are_told_why(client, monkeypatch, query, body, status, cause):
    monkeypatch.setattr(web, "MOST_UPLOAD_BYTES", 20_000)
    answer = client.post(f"/api/upscale?{query}", content=body)
    assert (answer.status_code, cause in answer.json()["error"]) == (status, True), answer.text


@pytest.mark.parametrize("header", [{"Host": "example.org"}, {"Origin": "http://example.org"}, {"Origin": "null"}])
def test_other_sites_are_refused(client, header):
    assert (client.get("/").status_code, client.get("/", headers=header).status_code) == (200, 403)


def test_a_shared_server_needs_its_secret_and_cleans_up(app):
    with TestClient(Guard(app, "0.0.0.0", "word"), "http://192.0.2.7:8765") as client:
        assert [client.get(path).status_code for path in ("/", "/?key=x", "/?key=word", "/")] == [401, 401, 200, 200]
        assert client.post("/api/photos", content=encoded(scene())).status_code == 201
    assert not app.state.desk.folder.exists()


def test_a_closed_terminal_leaves_no_uploads(tmp_path):
    command, environment = [sys.executable, "-m", "crispen", "serve", "--port", "0"], os.environ | {"TMPDIR": tmp_path}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            link = re.search(r"http\S+", server.stderr.readline())[0]
            assert httpx.post(f"{link}api/photos", content=encoded(scene()), timeout=60).status_code == 201
        finally:
            server.send_signal(signal.SIGHUP)
    assert not list(tmp_path.glob("crispen-*"))
