"""`crispen adapt`."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from crispen.cli.options import Overwrite
from crispen.cli.progress import Progress, say
from crispen.cli.training import TorchDevice
from crispen.errors import CrispenError, UsageError
from crispen.extras import needs_extra


def adapt(
    source: Annotated[Path, Argument(metavar="PAIRS|PHOTOS", help="A pair set, or a folder of one camera's photos.")],
    output: Annotated[Path, Option("--output", "-o", help="The new model's folder, for --model.")],
    minutes: Annotated[float, Option(min=0.001, help="How long to train.")] = 10,
    start: Annotated[
        str | None, Option(metavar="NAME|PATH", help="Default: screen for pairs, faithful for photos.")
    ] = None,
    content: Annotated[
        Path | None, Option(help="For photos: sharp pictures to learn on. Default: the photos, reduced.")
    ] = None,
    device: TorchDevice = "auto",
    overwrite: Overwrite = False,
) -> None:
    """Make a model for your own screen and camera from pairs, or for any camera from its photos."""
    from crispen.cli.report import Teller
    from crispen.images.read import read_file
    from crispen.images.view import own_rgb
    from crispen.pairs.pairset import is_pair_set
    from crispen.reports import claim_folder, write_file
    from crispen.sensor.estimate import telling_tiles

    if not source.is_dir():
        raise UsageError(f"{source} is not a folder")
    if (paired := is_pair_set(source)) and content:
        raise UsageError("--content is for photos; pairs bring their own pictures")
    with needs_extra("adapting"):
        from crispen.learn.adapt.camera import adapt_camera
        from crispen.learn.adapt.screen import adapt_screen
        from crispen.learn.adapt.workshop import Workshop
    claim_folder(output, "adapt", overwrite)
    teller, start = Teller(as_json=False), start or ("screen" if paired else "faithful")

    def usable(folder: Path) -> list[Path]:
        found = teller.survey(
            "reading", [folder], "upscale", lambda path: telling_tiles(own_rgb(read_file(path).pages[0]))
        )
        if not (files := [item.path for item, _ in found]):
            raise CrispenError(f"{folder} holds nothing to learn from")
        return files

    photos, clean = [] if paired else usable(source), usable(content) if content else []
    with tempfile.TemporaryDirectory(prefix="crispen-") as scratch, Progress(f"adapting {start}", 0, 60) as progress:
        shop = Workshop(Path(scratch), minutes, device, progress.advance)
        verdict = (
            adapt_screen(source, start, output, shop) if paired else adapt_camera(photos, clean, start, output, shop)
        )
    if not verdict.is_better:
        raise CrispenError(f"no model was written, since it is not clearly better than {start} {verdict}")
    write_file(output / "card.md", f"`{start}`, adapted for {minutes:g} minutes. PSNR {verdict}.\n")
    say(f"PSNR {verdict}")
    say(f"wrote {output}; use it with: crispen {'screen' if paired else 'upscale'} IN --model {output}")
    raise typer.Exit(teller.status)
