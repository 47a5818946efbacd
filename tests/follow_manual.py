"""Run the manual's examples on small inputs, each page in a folder of its own: python follow_manual.py DATA WORK"""

import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import httpx
import pillow_heif
import timm
import torch
from pictures import leaves, on_monitor, page, photographed, save, scene, through_lens
from PIL import Image
from spandrel.architectures.Compact import Compact

from crispen.cli.main import app
from crispen.evaluate.metrics import bicubic
from crispen.learn.adapt import camera, workshop
from crispen.learn.recipe import Budget
from crispen.learn.training import validation
from crispen.runtime.catalogue import SHIPPED
from crispen.sensor.kernels import gaussian
from crispen.web.server import Server

ROOT = Path(__file__).parents[1]
CORNERS = [[40, 30], [290, 36], [284, 230], [36, 236]]
LISTENING = ["--host", "127.0.0.1", "--port", "0"]
BRIEFLY = {
    "train": ["--steps", "1", "--set", "batch = 1", "--set", "crop = 16", "--set", "content.page_count = 2"],
    "pack": ["--megabytes", "6"],
    "serve": LISTENING,
    "study": LISTENING,
    "show": LISTENING,
}


def make_inputs(data):
    shutil.copytree(data, "DATA")
    slides = [photographed(on_monitor(page(320, 240, size=14), CORNERS, (320, 260)), seed) for seed in range(2)]
    pillow_heif.from_pillow(Image.fromarray(slides[0])).save("IMG_1234.HEIC", enc_params={"preset": "ultrafast"})
    for number, slide in enumerate(slides):
        save(slide, f"talk/{number}.jpg"), save(slide, f"shots/{number}.jpg")
    for number in range(4):
        lens, shown = through_lens(gaussian(*[1.5 + 3 * (number % 2)] * 2), seed=number), leaves(256, number)
        save(lens, f"microscope/{number}.png"), save(lens, f"collection/{number % 2}/{number}.png")
        save(lens, f"DATA/sensor/more-{number}.png")
        save(shown, f"pictures/{number}.png")
        save(photographed(on_monitor(shown, CORNERS, (320, 260))), f"photos/{number}.jpg")
    for name in ("photo.jpg", "cells.jpg", "stack.tif"):
        save(leaves(96), name)
    for name in ("scans", "images", "small", "Set5"):
        save(scene(), f"{name}/a.png")
    for name in ("large", "other-tool"):
        save(bicubic(scene(), 4), f"{name}/a.png")
    torch.save({"params": Compact(num_feat=8, num_conv=2, upscale=4).state_dict()}, "mine.pth")


def shorten():
    """One step of adapting is taken for a gain, and is not exported. Other tests cover both."""
    create, recipe = timm.create_model, workshop.Workshop.recipe

    def brief(*arguments):
        whole = recipe(*arguments)
        return replace(whole, budget=Budget(steps=1), batch=1, content=replace(whole.content, page_count=2))

    timm.create_model = lambda name, pretrained: create(name)
    workshop.Workshop.recipe, workshop.Workshop.export = brief, lambda shop, name: shop.folder / name
    validation.held_out_figures.__wrapped__.__defaults__ = (1,)  # batches
    workshop.LEAST_GAIN, camera.JUDGING_BATCHES = -math.inf, 1


class Reader:
    def __init__(self):
        self.servers, run = [], Server.run

        def in_the_background(server):
            self.servers.append(server)
            threading.Thread(target=run, args=[server], daemon=True).start()

        Server.run = in_the_background

    def type_in(self, line):
        """Lines that install, or need a cluster or another program, are passed over."""
        words = shlex.split(re.sub(r" --minutes \d+", "", line), comments=True)
        if words[:1] == ["curl"]:
            link = self.servers[-1].link
            words = [word.replace("http://127.0.0.1:8765/", link) for word in words]
            subprocess.run([*words, "--silent", "--noproxy", "*"], check=True)
        elif "crispen" in words and "--scheduler" not in words:
            words = words[words.index("crispen") + 1 :]
            if "--results" in words:
                self.vote()
            words += next((BRIEFLY[word] for word in words[:2] if word in BRIEFLY), [])
            assert not app(words, standalone_mode=False), line
        else:
            return
        print("ran:", line, flush=True)

    def vote(self):
        server = self.servers[-1]
        with httpx.Client(follow_redirects=True, trust_env=False) as client:
            address = client.get(server.link).url
            state = client.post(address.join("/api/raters"), json={"name": "script"}).json()
            client.put(address.join(f"/api/raters/{state['token']}/{state['next']['image']}"), json={"place": 0})


def main(data, work):
    (inputs := work / "inputs").mkdir()
    os.chdir(inputs)
    make_inputs(data)
    shorten()
    reader = Reader()
    for document in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        os.chdir(shutil.copytree(inputs, work / document.stem))
        if document.stem == "web":
            Path("my-screen").mkdir()
            shutil.copyfile(SHIPPED["screen"].file(".onnx"), "my-screen/model.onnx")
        for language, block in re.findall(r"```(sh|python)\n(.*?)```", document.read_text("utf-8"), re.S):
            if language == "python":
                exec(block, {})
                continue
            for line in block.replace("\\\n", "").splitlines():
                reader.type_in(line)
    reader.type_in("crispen demo")
    reader.type_in("crispen models")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
