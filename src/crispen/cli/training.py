"""`crispen train`, `crispen export` and `crispen pack`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from crispen.cli.options import Overwrite
from crispen.cli.progress import Progress, say
from crispen.errors import CrispenError, UsageError
from crispen.extras import needs_extra
from crispen.runtime.catalogue import WEIGHTS

if TYPE_CHECKING:
    from crispen.learn.training.loop import Run

DATA_HELP = "A folder with photos/, screenshots/ and captures/, as the recipe needs them."
TorchDevice = Annotated[str, Option(metavar="NAME", help="auto, cpu or cuda.")]


def train(
    recipe: Annotated[str, Argument(help="A packaged recipe's name, or a TOML file.")],
    data: Annotated[Path, Option(help=DATA_HELP)] = Path("data"),
    output: Annotated[Path | None, Option("--output", "-o", help="The run's folder. Default: runs/RECIPE.")] = None,
    minutes: Annotated[float | None, Option(help="The budget, in place of the recipe's.")] = None,
    steps: Annotated[int | None, Option(help="The budget, in place of the recipe's.")] = None,
    start: Annotated[str | None, Option(metavar="NAME|PATH", help="Weights to go on from.")] = None,
    changes: Annotated[
        list[str] | None, Option("--set", metavar="TOML", help="Change the recipe: --set batch=64.")
    ] = None,
    experts: Annotated[
        Path | None, Option(metavar="CLUSTERS", help="Train one model for each cluster of `crispen cluster`.")
    ] = None,
    device: TorchDevice = "auto",
    threads: Annotated[int | None, Option(min=1, help="Processor threads. Default: all.")] = None,
) -> None:
    """Train a model. The same command again resumes the run."""
    if minutes is not None and steps is not None:
        raise UsageError("give --minutes or --steps, not both")
    with needs_extra("training"):
        from crispen.learn.device import use_threads
        from crispen.learn.recipe import load_recipe
        from crispen.learn.training.experts import expert_recipes
        from crispen.learn.training.loop import Run

    budget = [
        f"budget.{unit} = {amount}" for unit, amount in (("minutes", minutes), ("steps", steps)) if amount is not None
    ]
    plan, folder = load_recipe(recipe, [*(changes or []), *budget], start), output or Path("runs", Path(recipe).stem)
    if threads:
        use_threads(threads)
    for place, part in (expert_recipes(plan, experts, folder) if experts else {folder: plan}).items():
        _train(run := Run(part, data, place, device))
    run.accelerator.end_training()  # only once: processes that have parted do not meet again


def _train(run: "Run") -> None:
    folder = run.folder
    with Progress(f"training {folder}", run.spent(), run.recipe.save_every_seconds) as progress:

        def report(spent: float, step: int, figures: dict[str, float] | None) -> None:
            progress.advance(spent - progress.done)
            if figures:
                say(f"step {step}: " + ", ".join(f"{name} {value:g}" for name, value in figures.items()))

        run.train(report)
    if run.accelerator.is_main_process:
        say(f"the budget is spent; the weights are in {folder / WEIGHTS}")


def export(
    model: Annotated[
        str, Argument(help="A weights file, a checkpoint that spandrel knows, or a shipped model's name.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="NAME.onnx; the int8 form goes beside it.")],
    data: Annotated[
        Path | None, Option(help="The training data, to calibrate int8 on. Default: rendered pages.")
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a model as ONNX, which runs without PyTorch, and check it."""
    if output.suffix != ".onnx":
        raise UsageError(f"the output must end in .onnx, unlike {output}")
    if output.exists() and not overwrite:
        raise CrispenError(f"{output} exists; --overwrite replaces it")
    with needs_extra("exporting"):
        from crispen.learn.training.export import export_model

        for line in export_model(model, output, data):
            say(line)


def pack(
    data: Annotated[Path, Argument(help=DATA_HELP)],
    output: Annotated[Path, Option("--output", "-o", help="A new folder.")] = Path("pack"),
    megabytes: Annotated[float, Option(min=1, help="The most that it may hold.")] = 40,
    recipes: Annotated[
        list[str] | None, Option("--recipe", help="Pack the feature networks of this recipe, not the default one.")
    ] = None,
) -> None:
    """Shrink training data, with fonts and the feature network, to take to a machine that has no network."""
    with needs_extra("packing"):
        from crispen.learn.pack import make_pack
        from crispen.learn.recipe import load_recipe

        say(make_pack(data, output, megabytes, [load_recipe(name) for name in recipes or []]))
