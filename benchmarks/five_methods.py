"""Train small versions of the five methods of "How Real is Real", and test each on the damage that it is meant for."""

from cameras import USUAL, Camera
from lab import QUICK, Lab, enlarger, print_row, scored

from crispen.evaluate.judge import Judge
from crispen.learn.recipe import load_recipe

SMALL = [QUICK, "batch = 6", "crop = 20"]
RRDB = "network = { width = 32, blocks = 1 }"
FEATURES = "{ kind = 'perceptual', weight = 0.03 }"
TEXTURE = "{ kind = 'perceptual', weight = 1e-6, layers = ['act1', 'layer1'], distance = 'texture' }"
JUDGE = "{{ kind = 'adversarial', weight = 0.002, judge = '{}', width = 8, relativistic = {} }}"
CRITICISED = 0.25  # of the time, for the methods that have critics; the rest is on pixels alone
METHODS = {
    "esrgan": (Camera(), [RRDB], [FEATURES, JUDGE.format("srgan", "true")]),
    "enhancenet": (
        Camera(),
        ["network = { width = 32, blocks = 4 }"],
        [FEATURES, TEXTURE, JUDGE.format("enhancenet", "false")],
    ),
    "realsr": (USUAL["cctv"], [RRDB, "sources = [{ kind = 'measured' }]"], [FEATURES, JUDGE.format("patch", "true")]),
    "usrnet": (
        Camera(3.2, 2.2, 30, noise=5),
        ["network = { widths = [16, 16, 32, 32], iterations = 2 }", "crop = 12", "batch = 4"],
        [],
    ),
    "dpsr": (Camera(3.2, 2.2, 30, noise=5), ["network = { width = 32, blocks = 4 }"], []),
}


def main() -> None:
    lab = Lab(__doc__, minutes=3.0)
    data, judge = lab.data_with("data", {"cctv": USUAL["cctv"]}), Judge(True, download=True)
    for name, (camera, changes, critics) in METHODS.items():
        changes = [*SMALL, *changes, "objective.l1 = 1"]
        first = [
            *changes,
            "critics = []",
            f"budget.core_minutes = {lab.options.minutes * (1 - CRITICISED * bool(critics))}",
        ]
        model = lab.trained(f"{name}-first" if critics else name, load_recipe(name, first), data)
        if critics:
            gentle = ["optimiser = { adam_rate = 0.0002, muon_rate = 0.0005 }", f"critics = [{', '.join(critics)}]"]
            second = [*changes, *gentle, f"budget.core_minutes = {lab.options.minutes * CRITICISED}"]
            model = lab.trained(name, load_recipe(name, second, str(model)), data)
        shots = camera.shoot_all(lab.test_pictures, lab.work / "test" / name)
        table = scored({"bicubic": enlarger("bicubic"), name: enlarger(model)}, shots, judge)
        means = (table[metric][name] for metric in ("psnr", "ssim", "perceptual"))
        print_row(name, *(f"{one.mean:.3f} ({one.gain:+.3f} ± {one.gain_margin:.3f})" for one in means))


if __name__ == "__main__":
    main()
