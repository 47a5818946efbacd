"""What several commands share."""

import os
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Inputs = Annotated[list[Path], Argument(metavar="IN...", help="Image files, or folders of them.", readable=False)]
Output = Annotated[
    Path | None, Option("--output", "-o", help="A file for one input, else a folder. Default: beside the input.")
]
ModelName = Annotated[
    str,
    Option(
        metavar="NAME|PATH",
        help="See `crispen models`. Also an .onnx, .safetensors or .pth file, or hf:OWNER/REPO/FILE.",
    ),
]
FormatName = Annotated[str | None, Option(metavar="NAME", help="png, jpeg, tiff, webp, avif, gif or bmp.")]
Device = Annotated[str, Option(metavar="NAME", help="auto, cpu, cuda, coreml or directml.")]
Scheduler = Annotated[str | None, Option(metavar="ADDRESS", help="Run on this Dask cluster, with shared storage.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace existing results.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object for each input.")]


def spare_blas_threads() -> None:
    """NumPy's threads spin while it loads, and these jobs give them nothing to do."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
