"""A frozen classifier's inner layers, for perceptual losses."""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn

from crispen.errors import CrispenError, UsageError


def normalised(x: Tensor) -> Tensor:
    """By ImageNet's statistics."""
    mean, deviation = x.new_tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[..., None, None]
    return (x - mean) / deviation


def packed_file(data: Path, name: str) -> Path:
    return data / "features" / f"{name}.safetensors"


def feature_network(name: str, layers: tuple[str, ...], data: Path) -> nn.Module:
    """A timm model cut off after `layers`. Its weights come from the data folder if packed there, else from the hub."""
    import timm
    from torchvision.models.feature_extraction import create_feature_extractor

    packed = packed_file(data, name)
    try:
        model = timm.create_model(name, pretrained=not packed.is_file()).eval()
    except Exception as error:
        raise CrispenError(
            f"the feature network {name} could not be loaded: {str(error).strip().splitlines()[0]}"
        ) from error
    for module in model.modules():
        if isinstance(module, nn.ReLU):
            module.inplace = False  # or a layer taken before its ReLU would be overwritten
    try:
        network = create_feature_extractor(model, list(layers))
    except ValueError as error:
        raise UsageError(f"{name} lacks one of the layers {', '.join(layers)}") from error
    if packed.is_file():
        network.load_state_dict(load_file(packed))
    return network.eval().requires_grad_(False)
