"""Folders, names, second runs, and that nothing is ever lost."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from pictures import gap, load, save, scene


def tree(folder="."):
    return sorted(file.relative_to(folder).as_posix() for file in Path(folder).rglob("*") if file.is_file())


@pytest.fixture
def photos(cli):
    save(scene(), "photos/a.jpg")
    save(scene(seed=1), "photos/trip/b.PNG")
    Path("photos/notes.txt").write_text("not a picture")
    Path("photos/._a.jpg").write_text("macOS litter")


def test_a_folder_is_mirrored_and_one_bad_file_stops_nothing(cli, photos):
    Path("photos/bad.jpg").write_text("no")
    done = cli("upscale", "photos", "-o", "out", "--json")
    assert done.status == 1
    assert tree("out") == ["a.jpg", "trip/b.PNG"]
    assert "photos/bad.jpg: not a JPEG" in done.err
    assert "1 failed, 2 written" in done.err
    assert [sorted(row) for row in done.rows] == [["error", "input"]] + [["input", "model", "output", "seconds"]] * 2


@pytest.mark.parametrize("output", [[], ["-o", "out"], ["-o", "photos/big"], ["-o", "photos"]])
def test_a_second_run_does_only_what_is_missing(cli, photos, output):
    cli("upscale", "photos", *output)
    before = tree()
    save(scene(seed=2), "photos/new.jpg")
    done = cli("upscale", "photos", *output)
    assert (done.status, len(tree())) == (0, len(before) + 2)
    assert "2 already done, 1 written" in done.err


def test_earlier_results_among_the_inputs_are_passed_over(cli, photos):
    cli("upscale", "photos")
    cli("upscale", "photos", "-o", "out")
    assert tree("out") == ["a.jpg", "trip/b.PNG"]


def test_results_can_feed_another_job(cli, photos):
    cli("screen", "photos", "--no-crop", "-o", "clean")
    assert "2 written" in cli("upscale", "clean", "-o", "big").err
    assert "2 already done" in cli("upscale", "clean", "-o", "big").err


def test_names_do_not_collide(cli):
    names = ["in/a.jpg", "in/a.png", "other/A.png", "in/a-png.png"]
    for seed, name in enumerate(names):
        save(scene(seed=seed), name)
    rows = cli("upscale", *names, "-o", "out", "--format", "png", "--json").rows
    assert len({row["output"].lower() for row in rows}) == 4
    assert all(gap(load(row["output"]), load(row["input"])) < 5 for row in rows)


def test_an_input_is_never_overwritten(cli):
    content = save(scene(), "a.png").read_bytes()
    Path("link.png").symlink_to("a.png")
    assert cli("upscale", "a.png", "-o", "a.png", "--overwrite").refused("is an input")
    assert cli("upscale", "link.png", "-o", "a.png", "--overwrite").refused("is an input")
    assert Path("a.png").read_bytes() == content


def test_a_result_is_replaced_only_on_request(cli):
    cli("upscale", save(scene(), "a.png"), "-o", "out.png")
    content = Path("out.png").read_bytes()
    assert cli("upscale", "a.png", "-o", "out.png", "--scale", 2).refused("other settings; --overwrite")
    assert cli("upscale", save(scene(seed=1), "b.png"), "-o", "out.png").refused("another input; --overwrite")
    assert cli("upscale", "a.png", "-o", "b.png").refused("did not make it; --overwrite")
    assert Path("out.png").read_bytes() == content
    assert cli("upscale", "a.png", "-o", "out.png", "--scale", 2, "--overwrite").status == 0
    assert load("out.png").shape == (48, 80, 3)


@pytest.mark.skipif(sys.platform != "linux", reason="watches the process through /proc")
@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_kill_leaves_no_half_written_file(tmp_path, stop):
    source, out = save(scene(2000, 1500), tmp_path / "a.jpg"), tmp_path / "out"
    command = [sys.executable, "-m", "crispen", "upscale", source, "-o", out]
    process = subprocess.Popen(
        command, stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    )

    def is_writing():
        links = Path(f"/proc/{process.pid}/fd").iterdir()
        return any(os.path.realpath(link).startswith(str(out)) and link.stat().st_size for link in links)

    while process.poll() is None and not (out.is_dir() and is_writing()):
        time.sleep(0.02)
    process.send_signal(getattr(signal, stop))
    assert b"Traceback" not in process.communicate()[1]
    assert process.returncode != 0
    assert tree(out) == []


@pytest.mark.skipif(sys.platform == "win32", reason="needs a limit on file size")
@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "bmp"])
def test_a_full_disk_leaves_the_old_result(tmp_path, suffix):
    import resource

    source, old = save(scene(200, 200), tmp_path / "a.png"), tmp_path / f"old.{suffix}"
    old.write_text("precious")
    done = subprocess.run(
        [sys.executable, "-B", "-m", "crispen", "upscale", source, "-o", old, "--overwrite"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 1
    assert "could not be written" in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert (old.read_text(), tree(tmp_path)) == ("precious", ["a.png", old.name])
