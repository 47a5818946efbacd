"""Even out a U-Net's channels without changing what it computes. In int8 they share one range, and faint ones drown."""

import copy
from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from crispen.learn.nets.unet import Block, UNet

MOST_RATIO = 30


def _channel_sets(network: UNet) -> Iterator[tuple[list[nn.Module], list[nn.Module]]]:
    """The convolutions that write each set of channels, and those that read it."""
    yield [network.neck], [network.tail]
    for level, encoder in enumerate(network.encoders):
        stages = [encoder, *network.decoders[level : level + 1]]
        blocks = [block for stage in stages for block in stage.children() if isinstance(block, Block)]
        for block in blocks:
            yield [block.first], [block.second]
        entry, way_out = (network.downs[level - 1], network.ups[level - 1]) if level else (network.head, network.neck)
        yield (
            [entry, *network.ups[level : level + 1], *(block.second for block in blocks)],
            [way_out, *network.downs[level : level + 1], *(block.first for block in blocks)],
        )


@torch.no_grad()
def balanced(network: UNet, pictures: Sequence[Tensor]) -> UNet:
    """Only halfway, by the root, since the readers' weights grow uneven in turn."""
    watched, peaks = copy.deepcopy(network), dict[nn.Module, Tensor]()

    def note(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peak = inputs[0].abs().amax((0, 2, 3)) + 1e-9
        peaks[module] = torch.maximum(peak, peaks.get(module, peak))

    hooks = [one.register_forward_pre_hook(note) for one in watched.modules() if isinstance(one, nn.Conv2d)]
    for picture in pictures:
        watched(picture)
    for hook in hooks:
        hook.remove()
    for writers, readers in _channel_sets(watched):
        peak = torch.stack([peaks[reader] for reader in readers]).amax(0)
        gain = (peak.max() / peak).clamp(max=MOST_RATIO).sqrt()
        for parameter in (parameter for writer in writers for parameter in writer.parameters()):
            parameter.transpose(0, -1).mul_(gain.repeat_interleave(len(parameter) // len(gain)))
        for reader in readers:
            reader.get_parameter("weight").div_(gain.view(-1, 1, 1))
    return watched
