"""`crispen capture show` and `crispen capture align`."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from crispen.cli.options import AsJson, Overwrite
from crispen.cli.progress import Progress, say
from crispen.cli.serve import Host, Port, announce
from crispen.errors import CrispenError, UsageError

app = typer.Typer(help="Make real pairs with your own screen and camera.", no_args_is_help=True)
Pictures = Annotated[Path, Argument(help="A folder of the pictures to put on the screen.")]


@app.command()
def show(
    pictures: Pictures,
    seconds: Annotated[float, Option(min=0, help="Go on by itself after this long. Default: on a key.")] = 0,
    host: Host = "127.0.0.1",
    port: Port = 8766,
) -> None:
    """Show pictures full screen in a browser, one by one, to photograph them."""
    from crispen.cli.report import Teller
    from crispen.images.header import read_header
    from crispen.web.slideshow import slideshow

    teller = Teller(as_json=False)
    if not (files := [item.path for item, _ in teller.survey("reading", [pictures], "capture", read_header)]):
        raise typer.Exit(teller.status)
    announce(slideshow(files, seconds), host, port, f"{len(files)} pictures")


@app.command()
def align(
    photos: Annotated[Path, Argument(help="A folder of your photos of the screen, in any order.")],
    pictures: Pictures,
    output: Annotated[Path, Option("--output", "-o", help="A folder for the pair set.")] = Path("pairs"),
    reduce: Annotated[int, Option(min=1, max=8, help="Make the photos this many times smaller. The paper: 4.")] = 1,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Match photos to the pictures that they show, and write aligned pairs."""
    from crispen.batch.outcome import Outcome
    from crispen.batch.survey import survey
    from crispen.cli.report import Teller
    from crispen.pairs.align import write_pair_set
    from crispen.pairs.match import Matcher, sketch
    from crispen.reports import claim_folder

    if any(path.resolve().is_relative_to(output.resolve()) for path in (photos, pictures)):
        raise UsageError(f"the inputs lie inside {output}; give the pair set a folder of its own")
    claim_folder(output, "align", overwrite)
    teller, failures = Teller(as_json), list[Outcome]()
    shown, shots = (teller.inputs([path], "capture", output) for path in (pictures, photos))
    if both := {item.path.resolve() for item in shown} & {item.path.resolve() for item in shots}:
        raise UsageError(f"{min(both)} is among both the photos and the pictures; keep them in separate folders")
    with Progress("reading the pictures") as progress:
        sketches = [one for _, one in survey(shown, sketch, teller.tell, progress.advance)]
    if not sketches or not shots:
        raise CrispenError("there is nothing to align")
    with Progress("matching the photos") as progress:
        matched = survey(shots, Matcher(sketches).match, failures.append, progress.advance)
        outcomes = write_pair_set(output, [(item.path, match) for item, match in matched], failures, reduce)
    for outcome in (*outcomes, *failures):
        teller.tell(outcome)
    pairs = len({outcome.output for outcome in outcomes} - {None})
    say(f"{pairs} pairs from {teller.tally['written']} of {len(shots)} photos; see {output / 'report.html'}")
    raise typer.Exit(teller.status)
