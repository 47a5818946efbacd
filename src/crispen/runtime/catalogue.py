"""The models that come with crispen."""

from dataclasses import dataclass
from pathlib import Path

from crispen.errors import UsageError

FOLDER = Path(__file__).parents[1] / "weights"
# A run's folder has the first. `crispen adapt` adds the second, and for a screen a folder of the same kind for tone.
WEIGHTS, ONNX, TONE = "weights.safetensors", "model.onnx", "tone"
CLUSTERS = "clusters.json"


@dataclass(frozen=True)
class Shipped:
    """`job` is the command whose `--model` takes it; a stage that runs by itself has none."""

    name: str
    job: str | None
    summary: str

    def file(self, suffix: str) -> Path:
        return FOLDER / f"{self.name}{suffix}"


SHIPPED = {
    model.name: model
    for model in (
        Shipped("photo", "upscale", "The default enlarger: crisp, without garbling."),
        Shipped("faithful", "upscale", "Adds no texture: for documents, evidence and measurement."),
        Shipped("routed", "upscale", "Sends each image to an expert for its kind of blur."),
        Shipped("durcan-colour", "upscale", "The camera-screen paper's colour enhancer, for landscapes."),
        Shipped("screen", "screen", "Removes moiré, noise and blur from a photo of a screen."),
        Shipped("screen-tone", None, "Corrects that photo's exposure, cast and shading."),
        Shipped("screen-finder", None, "Finds the screen in the photo."),
        Shipped("durcan", "screen", "The camera-screen paper's network. Softer and slower than `screen`."),
        Shipped("blur", None, "Tells an image's blur kernel and noise, for `crispen inspect`."),
    )
}


def weights_file(name: str) -> Path:
    """The trainable weights of a shipped model, or of a model's folder; any other name is a file."""
    if name in SHIPPED:
        return SHIPPED[name].file(".safetensors")
    if not (file := Path(name, WEIGHTS) if Path(name).is_dir() else Path(name)).is_file():
        raise UsageError(f"{file} does not exist")
    return file


def int8_twin(path: Path) -> Path:
    """Where the quantised form of an ONNX file lies."""
    return path.with_suffix(".int8.onnx")
