"""`crispen models`."""

from typing import Annotated

from typer import Argument

from crispen.errors import UsageError
from crispen.runtime.catalogue import SHIPPED


def models(name: Annotated[str | None, Argument(help="Print this model's card.")] = None) -> None:
    """List the models that come with crispen."""
    if name is None:
        for model in SHIPPED.values():
            print(f"{model.name:<15}{model.job or '(stage)':<9}{model.summary}")
    elif name in SHIPPED:
        print(SHIPPED[name].file(".md").read_text("utf-8"))
    else:
        raise UsageError(f"there is no model {name}; there are {', '.join(SHIPPED)}")
