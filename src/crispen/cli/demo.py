"""`crispen demo`."""

import webbrowser
from pathlib import Path
from typing import Annotated

from typer import Option

from crispen.cli.progress import say


def demo(
    output: Annotated[Path, Option("--output", "-o", help="Where the page and its pictures go.")] = Path(
        "crispen-demo"
    ),
    show: Annotated[bool, Option("--open", help="Open the page in a browser.")] = False,
) -> None:
    """Run both jobs on built-in samples, and make a before/after page."""
    from crispen.demo.page import make_demo

    page = make_demo(output).absolute().as_uri()
    say(f"before and after: {page}")
    if show:
        webbrowser.open(page)
