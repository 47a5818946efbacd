"""Where PyTorch runs."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import cv2
import torch
from torch import Tensor, nn

from crispen.errors import UsageError


def choose_device(device: str) -> str:
    present = ["cuda", "cpu"] if torch.cuda.is_available() else ["cpu"]
    if device not in ("auto", *present):
        raise UsageError(f"PyTorch has no device {device!r} here; it has {', '.join(present)}")
    return present[0] if device == "auto" else device


def has_fast_bf16(cuda: bool) -> bool:
    return torch.cuda.is_bf16_supported(including_emulation=False) if cuda else torch.cpu._is_avx512_bf16_supported()


def placed(values: Any, device: torch.device) -> Tensor:
    """A tensor on `device`. `torch.tensor(values, device=...)` would wait for a GPU to finish all its queued work."""
    return torch.as_tensor(values).to(device, non_blocking=True)


def channels_last(network: nn.Module, device: torch.device) -> nn.Module:
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def use_threads(count: int) -> None:
    torch.set_num_threads(count)
    cv2.setNumThreads(count)


def in_threads[T](work: Callable[[Any], T], items: Iterable[Any]) -> list[T]:
    """As many threads as PyTorch has. A GPU stands idle while the pictures are prepared."""
    with ThreadPoolExecutor(torch.get_num_threads()) as pool:
        return list(pool.map(work, items))
