"""A frozen classifier's inner layers, for perceptual losses."""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn

from crispen.errors import CrispenError, UsageError
from crispen.learn.device import placed


def normalised(x: Tensor) -> Tensor:
    """By ImageNet's statistics."""
    mean, deviation = placed([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], x.device)[..., None, None]
    return (x - mean) / deviation


def packed_file(data: Path, name: str) -> Path:
    return data / "features" / f"{name}.safetensors"


def feature_network(
    name: str, layers: tuple[str, ...], data: Path | None = None, whole: Path | None = None
) -> nn.Module:
    """A timm model cut off after `layers`, with weights packed in `data`, or from the file `whole`, or from the hub."""
    import timm
    from timm.models.vgg import ConvMlp  # its branch on the size cannot be traced
    from torchvision.models.feature_extraction import create_feature_extractor

    packed = packed_file(data, name) if data and packed_file(data, name).is_file() else None
    try:
        model = timm.create_model(name, pretrained=not (packed or whole)).eval()
        if whole:
            model.load_state_dict(load_file(whole))
    except Exception as error:
        raise CrispenError(
            f"the feature network {name} could not be loaded: {str(error).strip().splitlines()[0]}"
        ) from error
    for module in model.modules():
        if isinstance(module, nn.ReLU):
            module.inplace = False  # or a layer taken before its ReLU would be overwritten
    try:
        network = create_feature_extractor(model, list(layers), tracer_kwargs={"leaf_modules": [ConvMlp]})
    except ValueError as error:
        raise UsageError(f"{name} lacks one of the layers {', '.join(layers)}") from error
    if packed and network.load_state_dict(load_file(packed), strict=False).missing_keys:
        raise CrispenError(f"{packed} ends before the layers {', '.join(layers)}; pack again with --recipe")
    return network.eval().requires_grad_(False)
