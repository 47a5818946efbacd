"""The runs that `claims.py` trains, and what the camera-screen paper says of them."""

from dataclasses import dataclass, replace
from pathlib import Path

from lab import QUICK

from crispen.learn.recipe import Recipe, load_recipe

SMALL = (QUICK, "batch = 8", "crop = 24", "save_every_seconds = 240")
SMALL_DDGAN = """[ddgan]
width = 8
rate = 0.001
critics = [
    { kind = "perceptual", weight = 0.03 },
    { kind = "adversarial", weight = 1e-3, judge = "srgan", width = 8, relativistic = true, smoothing = 0.2 },
]"""
ESRGAN_CRITICS = """critics = [
    { kind = "perceptual", weight = 0.03 },
    { kind = "adversarial", weight = 0.002, judge = "srgan", width = 8, relativistic = true },
]"""
# A quarter of the width. The three deep baselines also lose depth, or they would hardly take a step.
NARROW = {
    "durcan": ("network.width = 16",),
    "srcnn": ("network.width = 16",),
    "vdsr": ("network.width = 16",),
    "edsr": ("network = { width = 64, blocks = 4 }",),
    "rcan": ("network = { width = 16, groups = 5, blocks = 6 }",),
    "esrgan": ("network = { width = 16, blocks = 1 }", "objective.l1 = 2", ESRGAN_CRITICS),
}
PAPER_SIZES = {
    "srcnn": (15, 4.073),
    "vdsr": (665, 0.721),
    "edsr": (43090, 2.163),
    "esrgan": (17000, 2.575),
    "rcan": (15592, 1.659),
    "durcan": (5453, 1.071),
}
"""Thousands of parameters, and seconds on a Titan Xp."""


def paper_recipe(name: str, *changes: str, start: str | None = None) -> Recipe:
    return load_recipe("esrgan-screen" if name == "esrgan" else name, changes, start)


@dataclass(frozen=True)
class Arm:
    """`start` is the arm that it goes on from, and `twin` the one that differs from it only in its seed."""

    base: str
    changes: tuple[str, ...]
    start: str | None = None
    twin: str | None = None

    @property
    def is_classic(self) -> bool:
        return self.base in ("durcan-bicubic", "durcan-colour")

    def but(self, *changes: str, start: str | None = None) -> Arm:
        return replace(self, changes=(*self.changes, *changes), start=start or self.start)

    def recipe(self, work: Path, minutes: float) -> Recipe:
        budget = [] if self.base == "durcan-colour" else [f"budget.core_minutes = {minutes}"]
        return paper_recipe(self.base, *SMALL, *self.changes, *budget, start=self.start and str(work / self.start))


def _arms() -> dict[str, Arm]:
    arms = {}
    for name, changes in NARROW.items():
        arms[name], arms[f"{name}+ddgan"] = (Arm(name, (*changes, last)) for last in ("ddgan = false", SMALL_DDGAN))
    main, plain, no_laplacian = arms[MAIN], Arm("durcan-bicubic", NARROW["durcan"]), "objective.laplacian = 0"
    arms |= {
        "durcan+simulator": Arm("durcan-simulated", NARROW["durcan"]),
        "no-attention": main.but("network.attention = false"),
        **{f"size-{size}": main.but(f"network.size = '{size}'") for size in ("6_s", "6", "18")},
        "no-laplacian": main.but(no_laplacian),
        "from-scratch": plain,
        "pre-trained": plain.but(start=MAIN),
        "pre-trained-no-laplacian": plain.but(no_laplacian, start="no-laplacian"),
        COLOUR: Arm("durcan-colour", NARROW["durcan"], MAIN),
    }
    for name in ("durcan", MAIN, "durcan+simulator", "from-scratch"):
        arms[f"{name}-again"] = replace(arms[name].but("seed = 1"), twin=name)
    return arms


MAIN, COLOUR = "durcan+ddgan", "colour"
ARMS = _arms()


@dataclass(frozen=True)
class Claim:
    """`paper` is the mean of the paper's differences in PSNR, on its counterparts of `sets`. No sets means all."""

    table: str
    words: str
    better: str
    worse: str
    paper: float | None
    sets: tuple[str, ...] = ()


SEEN, UNSEEN = ("uhdm",), ("phone-a", "phone-b")
# For each baseline: DuRCAN's lead over it, both with DD-GAN, and what DD-GAN gains it on the two unseen devices.
BASELINES = {
    "srcnn": (5.08, 3.33),
    "vdsr": (3.03, 4.37),
    "edsr": (1.87, 4.55),
    "esrgan": (0.69, 3.63),
    "rcan": (0.61, 4.06),
}
CLAIMS = (
    Claim("II", "DuRCAN with DD-GAN beats bicubic", MAIN, "bicubic", 6.38),
    Claim("II", "DD-GAN helps DuRCAN on the training device", MAIN, "durcan", 0.48, SEEN),
    Claim("II", "DD-GAN helps DuRCAN on unseen devices", MAIN, "durcan", 3.83, UNSEEN),
    Claim("", "The simulator beats DD-GAN on unseen devices", "durcan+simulator", MAIN, None, UNSEEN),
    *(Claim("II", f"DuRCAN beats {name}", MAIN, f"{name}+ddgan", lead) for name, (lead, _) in BASELINES.items()),
    *(
        Claim("II", f"DD-GAN helps {name} on unseen devices", f"{name}+ddgan", name, gain, UNSEEN)
        for name, (_, gain) in BASELINES.items()
    ),
    Claim("III", "Camera-screen pre-training helps bicubic enlargement", "pre-trained", "from-scratch", 0.04),
    Claim("V", "Attention helps on unseen devices", MAIN, "no-attention", 0.71, UNSEEN),
    Claim("VI", "Larger kernels help", "size-6", "size-6_s", 0.40),
    Claim("VI", "Twelve blocks beat six", MAIN, "size-6", 0.53),
    Claim("VI", "Eighteen blocks beat twelve", "size-18", MAIN, 0.03),
    Claim("VII", "The Laplacian loss helps on screens", MAIN, "no-laplacian", 0.90),
    Claim("VIII", "It helps bicubic enlargement too", "pre-trained", "pre-trained-no-laplacian", 0.06),
)
