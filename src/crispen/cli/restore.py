"""`crispen screen` and `crispen upscale`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from crispen.cli.options import (
    AsJson,
    Device,
    FormatName,
    Inputs,
    ModelName,
    Output,
    Overwrite,
    Scheduler,
    spare_blas_threads,
)
from crispen.runtime.catalogue import SHIPPED


def _as_workers_know_it(model: str, scheduler: str | None) -> str:
    return str(Path(model).absolute()) if scheduler and model not in SHIPPED and Path(model).exists() else model


def upscale(
    inputs: Inputs,
    output: Output = None,
    scale: Annotated[float, Option(help="From 1 (only clean) to 8.")] = 4,
    model: ModelName = "photo",
    format: FormatName = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Enlarge images from any camera."""
    spare_blas_threads()
    from crispen.batch.plan import Destination
    from crispen.cli.report import run_and_report
    from crispen.enlarge.job import Upscale

    job = Upscale(scale, _as_workers_know_it(model, scheduler), device)
    raise typer.Exit(run_and_report(inputs, job, Destination(output, format, overwrite), as_json, scheduler))


def screen(
    inputs: Inputs,
    output: Output = None,
    corners: Annotated[
        str | None, Option(metavar="X1,Y1,..,X4,Y4", help="From the top-left, clockwise, in pixels.")
    ] = None,
    no_crop: Annotated[bool, Option("--no-crop", help="Keep the whole photo.")] = False,
    size: Annotated[str | None, Option(metavar="WxH", help="The result's size.")] = None,
    tone: Annotated[float, Option(help="How much to correct colour and exposure, from 0 to 1.")] = 1,
    burst: Annotated[bool, Option("--burst", help="Merge the inputs, as shots of one screen.")] = False,
    model: ModelName = "screen",
    format: FormatName = None,
    device: Device = "auto",
    scheduler: Scheduler = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Turn photos of screens into what they showed.

    With -o NAME.pdf, the results are bound as pages in the order in which they were shot.
    """
    spare_blas_threads()
    from crispen.batch.plan import Destination
    from crispen.cli.report import run_and_report
    from crispen.screen.geometry import parse_corners, parse_size
    from crispen.screen.job import RestoreScreen

    model = _as_workers_know_it(model, scheduler)
    job = RestoreScreen(parse_corners(corners), not no_crop, parse_size(size), tone, model, device)
    raise typer.Exit(run_and_report(inputs, job, Destination(output, format, overwrite, burst), as_json, scheduler))
