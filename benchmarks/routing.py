"""Does routing by sensor pay? Five arrangements, each given the same number of steps from `faithful`."""

from dataclasses import asdict, replace
from pathlib import Path

from cameras import USUAL, Shot
from lab import Lab, enlarger, print_row, scored

from crispen.evaluate.judge import Judge
from crispen.images.view import view_file
from crispen.learn.content.library import picture_files
from crispen.learn.nets.conditioned import ConditionedSpec
from crispen.learn.recipe import load_recipe
from crispen.learn.training.experts import expert_recipes
from crispen.pairs.pairset import open_pair_set
from crispen.runtime.catalogue import CLUSTERS
from crispen.sensor.clusters import find_clusters
from crispen.sensor.estimate import estimate_or_assume


def main() -> None:
    lab = Lab(__doc__, steps=3000, clusters=3, real="")
    every, single = lab.data_with("every", USUAL), lab.data_with("single", {"phone": USUAL["phone"]})
    kernels = [estimate_or_assume(view_file(file)).kernel for file in picture_files(every / "sensor")]
    clusters, _ = find_clusters(kernels, lab.options.clusters)
    clusters.save(lab.work / CLUSTERS)

    budget = f"budget.steps = {lab.options.steps}"
    recipe, experts = load_recipe("routed", [budget, "sources = [{ kind = 'measured' }]"]), lab.work / "experts"
    for folder, part in expert_recipes(recipe, lab.work / CLUSTERS, experts).items():
        lab.trained(folder, part, every)
    conditioned = replace(recipe, network=ConditionedSpec(**asdict(recipe.network) | {"kind": "conditioned"}))
    arms = {
        "one on all": enlarger(lab.trained("all", recipe, every)),
        "one on a single sensor": enlarger(lab.trained("phone", recipe, single)),
        "routed experts": enlarger(experts),
        "conditioned": enlarger(lab.trained("conditioned", conditioned, every)),
        "faithful": enlarger("faithful"),
        "photo": enlarger("photo"),
        "bicubic": enlarger("bicubic"),
    }
    truly = {"experts, true routing": lambda shot: enlarger(experts / str(clusters.nearest(shot.kernel)))(shot)}
    tests = {name: camera.shoot_all(lab.test_pictures, lab.work / "test" / name) for name, camera in USUAL.items()}
    right = [
        clusters.nearest(estimate_or_assume(s.given).kernel) == clusters.nearest(s.kernel)
        for t in tests.values()
        for s in t
    ]
    print(f"{sum(right)} of {len(right)} images are routed as their true kernel would be")
    tables = {name: scored(arms | truly, shots, Judge(False)) for name, shots in tests.items()}
    if lab.options.real:  # a folder of pair sets
        pairs = [pair for folder in sorted(Path(lab.options.real).iterdir()) for pair in open_pair_set(folder)]
        tables["real"] = scored(arms, [Shot(*map(view_file, pair)) for pair in pairs], Judge(False))
    print_row("PSNR", *tables)
    for arm in arms | truly:
        means = (table["psnr"].get(arm) for table in tables.values())
        cells = [
            one and (f"{one.mean:.2f}" if one.gain is None else f"{one.gain:+.2f} ± {one.gain_margin:.2f}")
            for one in means
        ]
        print_row(arm, *(cell or "" for cell in cells))


if __name__ == "__main__":
    main()
