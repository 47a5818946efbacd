"""The camera-screen paper's Figures 7 and 12 to 15, from the runs of `claims.py`."""

from collections.abc import Sequence

import cv2
import numpy as np
from cameras import Shot
from claims_arms import ARMS, COLOUR, MAIN
from lab import Lab
from torch import nn

from crispen.evaluate.metrics import bicubic
from crispen.images.view import encoded
from crispen.learn.backend import TorchModel
from crispen.learn.training.loop import Run
from crispen.learn.weights import load_weights
from crispen.reports import data_url
from crispen.runtime.catalogue import WEIGHTS
from crispen.runtime.model import Traits

EXAMPLES, SIDE = 3, 256


def through(network: nn.Module, pixels: np.ndarray) -> np.ndarray:
    return TorchModel(network.eval(), Traits(1), "cpu")(pixels)


def edges(pixels: np.ndarray) -> np.ndarray:
    return cv2.convertScaleAbs(cv2.Laplacian(pixels, cv2.CV_16S), alpha=3)


def figures(lab: Lab, shots: Sequence[Shot]) -> dict[str, list[dict[str, str]]]:
    """By title: rows of labelled pictures."""

    def network(name: str, **parts: nn.Module) -> nn.Module:
        loaded = load_weights(lab.work / name / WEIGHTS).network()
        for part, module in parts.items():
            setattr(loaded, part, module)
        return loaded

    degrader = Run(ARMS[MAIN].recipe(lab.work, lab.options.minutes), lab.data, lab.work / MAIN).ddgan.network.cpu()
    main, blocks = network(MAIN), network("pre-trained").blocks
    shots, pictures = shots[:EXAMPLES], [picture[:SIDE, :SIDE] for picture in lab.test_pictures[:EXAMPLES]]
    smalls = [bicubic(picture, 0.25) for picture in pictures]
    sheets = {
        "Figure 7: DD-GAN's samples": [
            {"picture": picture, "generated photo": bicubic(through(degrader, picture), 4)} for picture in pictures
        ],
        "Figure 12: colour enhancement": [
            {"bicubic": bicubic(small, 4)} | {name: through(network(name), small) for name in (MAIN, COLOUR)}
            for small in smalls
        ],
        "Figure 13: attention removed after training": [
            {
                "photo": bicubic(given, 4),
                "removed": through(network(MAIN, attention=nn.ModuleList()), given),
                "intact": through(main, given),
                "shown": truth,
            }
            for given, truth, _ in shots
        ],
        "Figure 14: decoded after every second block": [
            {
                f"{count} blocks": through(network("pre-trained", blocks=blocks[:count]), small)
                for count in range(2, len(blocks) + 1, 2)
            }
            for small in smalls
        ],
        "Figure 15: Laplacian edges": [
            {name: edges(through(network(name), given)) for name in ("no-laplacian", MAIN)} | {"shown": edges(truth)}
            for given, truth, _ in shots
        ],
    }
    return {
        title: [
            {label: data_url(encoded(pixels[:SIDE, :SIDE].copy())) for label, pixels in row.items()} for row in rows
        ]
        for title, rows in sheets.items()
    }
