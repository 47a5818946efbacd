"""Run checkpoints, ours and those that spandrel knows, behind the runtime's model interface."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from crispen.errors import CrispenError, UsageError
from crispen.learn.device import choose_device
from crispen.learn.nets.unet import UNet
from crispen.learn.weights import is_ours, load_weights
from crispen.runtime.model import Traits, from_batch, to_batch


class _Foreign(nn.Module):
    def __init__(self, path: Path) -> None:
        import spandrel
        from safetensors.torch import load_file

        super().__init__()
        try:
            # Not spandrel's own reader: it also takes TorchScript files, which are programs.
            is_safetensors = path.suffix.lower() == ".safetensors"
            state = load_file(path) if is_safetensors else torch.load(path, "cpu", weights_only=True)
        except Exception as error:
            raise CrispenError(f"{path} is damaged, or holds more than weights and so is not safe to load") from error
        try:
            descriptor = spandrel.ModelLoader().load_from_state_dict(spandrel.canonicalize_state_dict(state))
        except Exception as error:
            raise CrispenError(f"{path} holds no architecture that spandrel knows") from error
        if not isinstance(descriptor, spandrel.ImageModelDescriptor) or (
            descriptor.input_channels,
            descriptor.output_channels,
        ) != (3, 3):
            raise CrispenError(f"{path} is not a model from RGB pictures to RGB pictures")
        self.network, self._descriptor = descriptor.model, descriptor
        multiple = int(np.lcm(Traits.multiple, descriptor.size_requirements.multiple_of))
        self.traits = Traits(descriptor.scale, multiple, -(-Traits.margin // multiple) * multiple)

    def forward(self, x: Tensor) -> Tensor:
        x = x.clone()  # RCAN scales its input in place
        # The descriptor pads to the architecture's size rules, by branches that cannot be exported.
        if torch.onnx.is_in_onnx_export():
            return self._descriptor._call_fn(self.network, x).clamp(0, 1)
        return self._descriptor(x)


def load_network(path: Path) -> tuple[nn.Module, Traits | None]:
    """The network in a checkpoint, and its traits if it restores pictures."""
    if not is_ours(path):
        foreign = _Foreign(path).eval()
        return foreign, foreign.traits
    network = load_weights(path).network()
    if not isinstance(network, UNet):
        return network, None
    return network, Traits(network.spec.scale, network.spec.multiple, network.spec.margin, tile=512 * network.spec.fold)


class TorchModel:
    def __init__(self, path: Path, device: str = "auto") -> None:
        self._device = choose_device(device)
        network, traits = load_network(path)
        if traits is None:
            raise UsageError(f"{path} is not a network that restores pictures")
        self._network, self.traits = network.to(self._device), traits

    @torch.inference_mode()
    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        result = self._network(torch.from_numpy(to_batch(pixels)).to(self._device))
        return from_batch(result.cpu().numpy(), pixels.dtype)
