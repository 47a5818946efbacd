"""Time each job through the command (whole process, with peak memory), Python and HTTP: python benchmarks/speed.py"""

import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from functools import partial
from importlib import resources
from multiprocessing import Process
from pathlib import Path
from urllib.request import Request, urlopen, urlretrieve

from PIL import Image

REPEATS = 3
LONG_SECONDS = 10  # a command that takes longer is run once
CALLS = (("upscale", "folder/0.jpg"), ("upscale", "540p.png"), ("screen", "540p.png"), ("screen", "12mp.jpg"))
COMMANDS = (
    "--help",
    "upscale 540p.png -o out.png",
    "upscale 12mp.jpg -o out.jpg",
    "upscale folder -o out",
    "upscale thousand -o out",
    "screen 12mp.jpg -o out.png --size 1920x1080",
    "screen 12mp.jpg -o out.png",
    "screen 120mp.jpg -o out.png",
    "screen burst --burst -o out.png",
    "screen burst -o out.pdf",
    "inspect 540p.png",
    "inspect 12mp.jpg",
    "capture align burst shown -o pairs",
    "cluster folder -o clusters",
    "compare folder --models bicubic,photo -o comparison",
)
PLAN = """
from pathlib import Path
from crispen.batch.plan import Destination, make_plan
from crispen.enlarge.job import Upscale
assert len(make_plan([Path("crowd")], Upscale(), Destination(Path("unmade"))).tasks) == 100_000
"""


def whole_process(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def time_process(label: str, command: list[str]) -> None:
    runs = [whole_process(command)]
    runs += [whole_process(command) for _ in range(REPEATS - 1) if runs[0][0] < LONG_SECONDS]
    seconds, megabytes = zip(*runs, strict=True)
    print(f"| {label} | {statistics.median(seconds):.2f} | {max(megabytes):.0f} |", flush=True)


def warm_seconds(call: Callable[[], object]) -> float:
    call()
    return statistics.median(timeit.repeat(call, number=1, repeat=2 * REPEATS + 1))


def time_calls() -> None:
    """From a file to a file, both ways."""
    import crispen

    print("\n| Job | Python, seconds | HTTP, seconds |\n|---|---|---|")
    with subprocess.Popen(["crispen", "serve", "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        link = re.search(r"http\S+", server.stderr.readline())[0]

        def post(job: str, file: str) -> None:
            with urlopen(f"{link}api/{job}", Path(file).read_bytes()) as answer:
                Path("answer").write_bytes(answer.read())

        def ask(path: str, body: bytes | None = None) -> dict:
            with urlopen(Request(f"{link}api/{path}", body, {"Content-Type": "application/json"})) as answer:
                return json.load(answer)

        def post_burst(files: list[Path]) -> None:
            photos = [ask(f"photos?name={file.name}", file.read_bytes())["id"] for file in files]
            job = ask("jobs", json.dumps({"job": "screen", "photos": photos}).encode())["id"]
            ask(f"jobs/{job}?wait=60")
            urlretrieve(f"{link}api/jobs/{job}/result", "answer")

        try:
            for job, file in CALLS:
                function = crispen.upscale if job == "upscale" else crispen.restore_screen
                direct = warm_seconds(partial(function, file, output="direct", overwrite=True))
                print(f"| `{job} {file}` | {direct:.3f} | {warm_seconds(partial(post, job, file)):.3f} |", flush=True)
            shots = sorted(Path("burst").iterdir())
            direct = warm_seconds(partial(crispen.restore_screen, shots, output="direct", overwrite=True))
            print(f"| `screen burst` | {direct:.3f} | {warm_seconds(partial(post_burst, shots)):.3f} |")
            print(f"| `inspect 12mp.jpg` | {warm_seconds(partial(crispen.inspect, '12mp.jpg')):.3f} | |")
        finally:
            server.terminate()


def time_training() -> None:
    """On simulated pairs, without loading the pictures."""
    from crispen.learn.recipe import load_recipe
    from crispen.learn.training.loop import Run

    print("\n| Recipe | Steps a second |\n|---|---|")
    changes = ["budget.steps = 96", "content = { screenshots = 0, page_count = 20 }"]
    for name, kind in (("faithful", "camera"), ("screen", "screen")):
        run = Run(load_recipe(name, [*changes, f"sources = [{{ kind = '{kind}' }}]"]), Path("data"), Path(name))
        run.train(lambda *_: None)
        print(f"| `{name}` | {run.tally.steps / run.tally.seconds:.1f} |", flush=True)


def make_inputs() -> None:
    with Image.open(str(resources.files("crispen.demo") / "samples/screen.jpg")) as sample:
        sample.resize((960, 540)).save("540p.png")
        sample.resize((4000, 3000), box=(100, 0, 1950, 1152)).save("12mp.jpg", quality=92)
        sample.resize((12_640, 9480), box=(100, 0, 1950, 1152)).save("120mp.jpg", quality=92)
        for name in ("burst", "folder", "thousand", "crowd", "shown", "data/photos"):
            Path(name).mkdir(parents=True)
        sample.save("data/photos/0.png")
        sample.crop((400, 250, 1600, 900)).save("shown/0.png")
        for number in range(5):
            sample.rotate(number / 3, Image.Resampling.BICUBIC).save(f"burst/{number}.jpg", quality=92)
        for number in range(1000):
            sample.crop((number, 300, number + 256, 492)).save(f"thousand/{number}.jpg")
    for number in range(100):
        os.link(f"thousand/{10 * number}.jpg", f"folder/{number}.jpg")
    for number in range(100_000):
        os.link(f"thousand/{number % 1000}.jpg", f"crowd/{number}.jpg")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        maker = Process(target=make_inputs)  # children would inherit this process's peak memory
        maker.start()
        maker.join()
        print("| Call | Seconds | Peak MB |\n|---|---|---|")
        for words in COMMANDS:
            time_process(f"`crispen {words}`", ["crispen", *words.split(), *(["--overwrite"] if "-o" in words else [])])
        time_process("planning 100,000 files", [sys.executable, "-c", PLAN])
        time_calls()
        time_training()


if __name__ == "__main__":
    main()
