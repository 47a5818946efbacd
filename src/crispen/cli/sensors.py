"""`crispen inspect` and `crispen cluster`."""

import time
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from crispen.cli.options import AsJson, Inputs, Overwrite, spare_blas_threads
from crispen.cli.progress import say

Method = Annotated[str, Option(metavar="NAME", help="blur, the shipped network; or kernelgan, which is far slower.")]


def inspect(
    inputs: Inputs,
    output: Annotated[Path | None, Option("--output", "-o", help="Draw the kernel in this file or folder.")] = None,
    method: Method = "blur",
    clusters: Annotated[Path | None, Option(help="A folder from `crispen cluster`. Default: seven built in.")] = None,
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Tell an image's blur, noise and sensor cluster."""
    spare_blas_threads()
    from crispen.batch.outcome import Outcome
    from crispen.batch.plan import Destination
    from crispen.cli.report import Teller, run_and_report
    from crispen.images.read import read_file
    from crispen.sensor.job import Inspect

    job, teller = Inspect(method, clusters), Teller(as_json)
    if output:
        raise typer.Exit(run_and_report(inputs, job, Destination(output, overwrite=overwrite), as_json))
    job.load()

    def examine(path: Path) -> Outcome:
        started, details = time.perf_counter(), job.details(read_file(path))
        facts = {"model": method, "seconds": round(time.perf_counter() - started, 3)}
        return Outcome(path, note=details.note, facts=facts | details.facts)

    for _, outcome in teller.survey("inspecting", inputs, job.name, examine):
        teller.tell(outcome)
    raise typer.Exit(teller.status)


def cluster(
    inputs: Inputs,
    output: Annotated[Path, Option("--output", "-o", help="A folder for the report.")] = Path("crispen-clusters"),
    count: Annotated[int | None, Option("--count", "-k", min=2, help="Default: the best by silhouette.")] = None,
    method: Method = "blur",
    overwrite: Overwrite = False,
    as_json: AsJson = False,
) -> None:
    """Group images by their blur kernels, and plot them. Sub-folders are sources."""
    from crispen.batch.outcome import Outcome
    from crispen.cli.report import Teller, print_table
    from crispen.images.read import read_file
    from crispen.images.view import own_rgb
    from crispen.reports import claim_folder
    from crispen.sensor.clusters import find_clusters
    from crispen.sensor.job import Inspect
    from crispen.sensor.report import Member, sources_by_cluster, write_report

    job, teller = Inspect(method), Teller(as_json)
    job.load()
    claim_folder(output, "cluster", overwrite)
    found = list(
        teller.survey("inspecting", inputs, "upscale", lambda path: job.measure(own_rgb(read_file(path).pages[0])))
    )
    clusters, scores = find_clusters([one.kernel for _, one in found], count)
    members = [Member(item.path, item.source, one, clusters.nearest(one.kernel)) for item, one in found]
    write_report(output, members, clusters, scores)
    for member in members:
        teller.tell(Outcome(member.path, facts={"source": member.source, "cluster": member.cluster}))
    if not as_json:
        table = sources_by_cluster(members, len(clusters.centres))
        print_table(["source", *range(len(clusters.centres))], [[name, *counts] for name, counts in table.items()])
    say(f"{len(clusters.centres)} clusters; the plot is in {output / 'report.html'}")
    raise typer.Exit(teller.status)
