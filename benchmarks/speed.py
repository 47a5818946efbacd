"""Time each job through the command (whole process, with peak memory), Python and HTTP: python benchmarks/speed.py"""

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
from urllib.request import urlopen

from PIL import Image

REPEATS = 3
CALLS = (("upscale", "folder/0.jpg"), ("upscale", "540p.png"), ("screen", "12mp.jpg"))


def whole_process(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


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

        try:
            for job, file in CALLS:
                function = crispen.upscale if job == "upscale" else crispen.restore_screen
                direct = warm_seconds(partial(function, file, output="direct", overwrite=True))
                print(f"| `{job} {file}` | {direct:.3f} | {warm_seconds(partial(post, job, file)):.3f} |", flush=True)
        finally:
            server.terminate()


def make_inputs() -> None:
    with Image.open(str(resources.files("crispen.demo") / "samples/screen.jpg")) as sample:
        sample.resize((960, 540)).save("540p.png")
        sample.resize((4000, 3000), box=(100, 0, 1950, 1152)).save("12mp.jpg", quality=92)
        Path("burst").mkdir()
        Path("folder").mkdir()
        for number in range(5):
            sample.rotate(number / 3, Image.Resampling.BICUBIC).save(f"burst/{number}.jpg", quality=92)
        for number in range(100):
            sample.crop((10 * number, 300, 10 * number + 256, 492)).save(f"folder/{number}.jpg")


def main() -> None:
    commands = [
        "--help",
        "upscale 540p.png -o out.png",
        "upscale folder -o out",
        "upscale 12mp.jpg -o out.jpg",
        "screen 12mp.jpg -o out.png --size 1920x1080",
        "screen 12mp.jpg -o out.png",
        "screen burst --burst -o out.png",
        "screen burst -o out.pdf",
        "inspect 12mp.jpg",
        "cluster folder -o clusters",
        "compare folder --models bicubic,photo -o comparison",
    ]
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        maker = Process(target=make_inputs)  # children would inherit this process's peak memory
        maker.start()
        maker.join()
        print("| Call | Seconds | Peak MB |\n|---|---|---|")
        for words in commands:
            command = ["crispen", *words.split(), *(["--overwrite"] if "-o" in words else [])]
            seconds, megabytes = zip(*(whole_process(command) for _ in range(REPEATS)), strict=True)
            print(f"| `crispen {words}` | {statistics.median(seconds):.2f} | {max(megabytes):.0f} |", flush=True)
        time_calls()


if __name__ == "__main__":
    main()
