"""`crispen compare` and `crispen study`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from crispen.cli.options import AsJson, Device, Overwrite, spare_blas_threads
from crispen.cli.progress import Progress, say
from crispen.cli.serve import Host, Port, announce
from crispen.errors import CrispenError

MODELS_HELP = "Between commas: bicubic, whatever --model takes, or a folder of results. LABEL=PATH names one."
TRUTH_HELP = "A folder of the true images. Give IMAGES itself to have the inputs made by bicubic reduction."


def compare(
    images: Annotated[Path, Argument(help="A folder of inputs. Its sub-folders are sources.")],
    models: Annotated[list[str], Option(metavar="LIST", help=MODELS_HELP)] = ["bicubic,photo,faithful"],  # noqa: B006
    output: Annotated[Path, Option("--output", "-o", help="A folder for the report.")] = Path("crispen-comparison"),
    truth: Annotated[Path | None, Option(help=TRUTH_HELP)] = None,
    scale: Annotated[int, Option(min=1, max=8)] = 4,
    side: Annotated[int, Option(min=16, max=2048, help="Larger inputs are judged on their middle.")] = 1024,
    niqe: Annotated[Path | None, Option(help="NIQE's published niqe_pris_params.npz. Default: crispen's own.")] = None,
    download: Annotated[bool, Option("--download", help="Fetch the perceptual distance's network.")] = False,
    device: Device = "auto",
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Score models on your images, and show their results side by side."""
    spare_blas_threads()
    from crispen.batch.outcome import Outcome
    from crispen.cli.report import Teller, print_table
    from crispen.evaluate.compare import Contest
    from crispen.evaluate.entrants import parse_entrants
    from crispen.evaluate.judge import Judge
    from crispen.evaluate.metrics import METRICS
    from crispen.evaluate.report import write_report
    from crispen.evaluate.summary import summarise

    teller, entrants, judge = Teller(as_json), parse_entrants(models), Judge(truth is not None, niqe, download)
    with Progress("comparing") as progress:
        contest = Contest(images, entrants, output, truth, scale, side, device, teller.tell, progress.advance)
        write_report(comparison := contest.run(judge, overwrite))
    for case in comparison.cases:
        path = images / case.name if images.is_dir() else images
        teller.tell(Outcome(path, facts={"source": case.source, "scores": case.scores}))
    if not as_json:
        table = summarise(comparison.cases, comparison.models)
        rows = [
            [
                model,
                *(
                    f"{means[model].mean:.{METRICS[name].digits}f}" if model in means else ""
                    for name, means in table.items()
                ),
            ]
            for model in comparison.models
        ]
        print_table(["model", *table], rows)
    for note in comparison.notes:
        say(note)
    say(f"{len(comparison.cases)} images; the report is {output / 'report.html'}")
    raise typer.Exit(teller.status)


def study(
    comparison: Annotated[Path, Argument(help="A folder from `crispen compare`.")] = Path("crispen-comparison"),
    results: Annotated[bool, Option("--results", help="Count the votes so far, instead of serving.")] = False,
    host: Host = "127.0.0.1",
    port: Port = 8767,
    as_json: Annotated[bool, Option("--json", help="Print the results as JSON.")] = False,
) -> None:
    """Let people vote blind on a comparison's results."""
    from crispen.cli.report import print_table
    from crispen.evaluate.comparison import VOTES
    from crispen.evaluate.study import Study
    from crispen.evaluate.verdict import write_verdict
    from crispen.web.ballot import ballot

    if not (results or as_json):
        opened = Study(comparison)
        return announce(ballot(opened), host, port, "the raters' link", opened.secret)
    if not (comparison / VOTES).is_file() or not (votes := (opened := Study(comparison)).votes()):
        raise CrispenError(f"{comparison} holds no votes yet")
    verdict = write_verdict(opened.comparison, votes)
    if as_json:
        print(json.dumps(asdict(verdict)))
    else:
        rows = [
            [model, one.votes, f"{one.strength:.3f}", f"{one.low:.3f} to {one.high:.3f}"]
            for model, one in verdict.strengths.items()
        ]
        print_table(["model", "votes", "strength", "95% interval"], rows)
    say(f"votes: {len(votes)}; raters: {verdict.raters}; the report is {comparison / 'study.html'}")
