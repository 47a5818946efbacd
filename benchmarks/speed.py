"""Time the installed command as a whole process, and the Python call, with peak memory: python benchmarks/speed.py"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from importlib import resources
from multiprocessing import Process
from pathlib import Path

from PIL import Image

REPEATS = 3
API = (
    "import sys, time, crispen; call = getattr(crispen, sys.argv[1]); call(sys.argv[2]);"
    "start = time.perf_counter(); call(sys.argv[2]); print(time.perf_counter() - start)"
)


def whole_process(command: list[str]) -> tuple[float, float]:
    """Seconds, and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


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
        for function, file in (("upscale", "540p.png"), ("restore_screen", "12mp.jpg")):
            warm = float(subprocess.check_output([sys.executable, "-c", API, function, file]))
            print(f'| `crispen.{function}("{file}")`, second call | {warm:.2f} | |')


if __name__ == "__main__":
    main()
