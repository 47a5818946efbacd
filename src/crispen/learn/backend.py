"""Run checkpoints, ours and other people's, behind the runtime's model interface."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from crispen.errors import CrispenError, UsageError
from crispen.learn.degrade.pairs import camera_planes
from crispen.learn.device import choose_device
from crispen.learn.nets.conditioned import LEAST_NOISE, Conditioned
from crispen.learn.nets.dpsr import DPSR, DPSRSpec
from crispen.learn.nets.durcan import DuRCAN
from crispen.learn.nets.usrnet import USRNet, USRNetSpec
from crispen.learn.weights import is_ours, load_weights
from crispen.runtime.model import Model, Traits, from_batch, to_batch
from crispen.runtime.pooling import Pooled

InformedNetwork = USRNet | DPSR | Conditioned


class _Foreign(nn.Module):
    def __init__(self, state: dict[str, Tensor], path: Path) -> None:
        import spandrel

        super().__init__()
        try:
            descriptor = spandrel.ModelLoader().load_from_state_dict(spandrel.canonicalize_state_dict(state))
        except Exception as error:
            raise CrispenError(f"{path} holds no architecture that spandrel knows") from error
        channels = descriptor.input_channels, descriptor.output_channels
        if not isinstance(descriptor, spandrel.ImageModelDescriptor) or channels != (3, 3):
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


def _read_state(path: Path) -> dict[str, Tensor]:
    """Not spandrel's own reader: it also takes TorchScript files, which are programs."""
    from safetensors.torch import load_file

    try:
        is_safetensors = path.suffix.lower() == ".safetensors"
        return dict(load_file(path) if is_safetensors else torch.load(path, "cpu", weights_only=True))
    except Exception as error:
        raise CrispenError(f"{path} is damaged, or holds more than weights and so is not safe to load") from error


def load_network(path: Path) -> tuple[nn.Module, Traits | None]:
    """The network in a checkpoint, and its traits if it restores pictures."""
    if is_ours(path):
        weights = load_weights(path)
        return weights.network(), weights.spec.traits
    state = _read_state(path)
    try:
        if spec := USRNetSpec.of_official(state) or DPSRSpec.of_official(state):
            network = spec.build()
            network.load_state_dict(state)
            return network.eval(), spec.traits
    except (KeyError, RuntimeError) as error:
        raise CrispenError(f"{path} is like a USRNet or DPSR checkpoint, but its layers do not fit") from error
    foreign = _Foreign(state, path).eval()
    return foreign, foreign.traits


@torch.inference_mode()
def _on_arrays(function: Callable, device: str, *arrays: np.ndarray) -> list[np.ndarray]:
    results = function(*(torch.from_numpy(array).to(device) for array in arrays))
    return [result.cpu().numpy() for result in (results if isinstance(results, tuple) else [results])]


@dataclass(frozen=True)
class TorchModel:
    function: Callable[[Tensor], Tensor]
    traits: Traits
    device: str

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return from_batch(_on_arrays(self.function, self.device, to_batch(pixels))[0], pixels.dtype)


@dataclass(frozen=True)
class Informed:
    """A network that must be told the kernel and noise, which are measured once for each picture."""

    network: InformedNetwork
    traits: Traits
    device: str

    def for_picture(self, pixels: np.ndarray) -> Model:
        from crispen.sensor.estimate import estimate_or_assume

        found = estimate_or_assume(pixels)
        camera = camera_planes(torch.tensor(found.kernel[None, None]), torch.tensor(max(found.noise, LEAST_NOISE)))
        return TorchModel(
            partial(self.network.restore, camera=camera.float().to(self.device)), self.traits, self.device
        )

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        return self.for_picture(pixels)(pixels)


def load_checkpoint_model(path: Path, device: str = "auto") -> Model:
    device, (network, traits) = choose_device(device), load_network(path)
    if traits is None:
        raise UsageError(f"{path} is not a network that restores pictures")
    network.to(device)
    if isinstance(network, InformedNetwork):
        return Informed(network, traits, device)
    if isinstance(network, DuRCAN) and traits.pools:
        return Pooled(partial(_on_arrays, network.with_means, device), traits)
    return TorchModel(network, traits, device)
