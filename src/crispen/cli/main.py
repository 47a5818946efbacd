"""The `crispen` command."""

import sys

import typer

from crispen.cli import adapt, capture, demo, judging, models, restore, sensors, serve, training
from crispen.errors import CrispenError

app = typer.Typer(
    help="Turn a photo of a screen into a screenshot, and enlarge any image.",
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,  # Rich's help takes longer to load than all the rest
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    restore.screen,
    restore.upscale,
    sensors.inspect,
    sensors.cluster,
    adapt.adapt,
    judging.compare,
    judging.study,
    serve.serve,
    demo.demo,
    models.models,
    training.train,
    training.export,
    training.pack,
):
    app.command()(command)
app.add_typer(capture.app, name="capture")


def main() -> None:
    try:
        app()
    except (CrispenError, OSError) as error:
        print(f"crispen: {error}", file=sys.stderr)
        sys.exit(getattr(error, "exit_code", 1))
    except MemoryError:
        print("crispen: there is not enough memory", file=sys.stderr)
        sys.exit(1)
