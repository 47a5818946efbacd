"""`crispen serve`."""

import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from crispen.cli.options import Device, spare_blas_threads
from crispen.cli.progress import say
from crispen.runtime.catalogue import SHIPPED

if TYPE_CHECKING:
    from fastapi import FastAPI

Host = Annotated[str, Option(metavar="ADDRESS", help="0.0.0.0 opens it to your network, behind a secret link.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")]


def announce(app: "FastAPI", host: str, port: int, what: str, secret: str | None = None) -> None:
    """Serve until interrupted."""
    from crispen.web.server import Server

    server = Server(app, host, port, secret)
    if server.is_shared:
        import segno

        segno.make(server.link).terminal(sys.stderr, compact=True)
    say(f"{what}: {server.link}  (Ctrl+C stops it)")
    if hasattr(signal, "SIGHUP"):  # a closed terminal, after which the uploads must go too
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    server.run()


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8765,
    model: Annotated[list[str] | None, Option(metavar="PATH", help="Also offer this model. Repeatable.")] = None,
    device: Device = "auto",
) -> None:
    """Run both jobs in a browser, and over HTTP."""
    spare_blas_threads()
    from crispen.enlarge.job import Upscale
    from crispen.runtime.loading import load_model
    from crispen.web.app import make_app

    models = {job: {one.name: one.name for one in SHIPPED.values() if one.job == job} for job in ("screen", "upscale")}
    for job, names in models.items():
        load_model(next(iter(names)), job, device)
    for path in model or []:
        offered = models["screen" if Upscale(model=path, device=device).load().traits.scale == 1 else "upscale"]
        offered[path if Path(path).name in offered else Path(path).name] = path
    announce(make_app(models, device), host, port, "crispen")
