"""Objectives that need no network of their own."""

from dataclasses import dataclass
from typing import Literal

from torch import Tensor
from torch.nn import functional as F

from crispen.learn.degrade.pairs import Pairs, second_moments
from crispen.learn.degrade.sensor import luma
from crispen.learn.training.edges import TrueEdges, edge_area
from crispen.learn.training.measures import dissimilarity, each_mean, laplacian, psnr, weave


@dataclass(frozen=True)
class PixelSpec:
    """`smooth` is L1 where the target has no detail: faint bands show there, and other losses hardly notice them.

    `coarse` compares 4×4 means, in which bands are not drowned by the detail that they cross.
    `edges` settles what the input leaves open in favour of steep edges and calm surfaces.
    `wobble` keeps edges and lines even along their length, faint ones too, where noise would bend or bead them.
    `steepness` asks for an edge's true slope even where its place is uncertain, so that blur is no safe answer.
    `weave` forbids the regular pattern with which a network would otherwise please its critics.
    `chroma` compares the slopes of colour, since blotches that L1 hardly counts are plain to the eye.
    With `knee`, a picture's loss above about that level counts by its logarithm, as decibels do,
    so that a few hopeless pictures do not drown the faint faults of the rest.
    """

    l1: float = 1.0
    mse: float = 0.0
    laplacian: float = 0.0
    ssim: float = 0.0
    coarse: float = 0.0
    smooth: float = 0.0
    edges: float = 0.0
    wobble: float = 0.0
    steepness: float = 0.0
    weave: float = 0.0
    chroma: float = 0.0
    knee: float = 0.0
    kind: Literal["pixels"] = "pixels"

    def loss(self, results: Tensor, pairs: Pairs) -> Tensor:
        targets = pairs.targets
        error = results - targets
        loss = self.l1 * each_mean(error.abs())
        if self.mse:
            loss = loss + self.mse * each_mean(error * error)
        if self.laplacian:
            loss = loss + self.laplacian * each_mean(laplacian(error).abs())
        if self.ssim:
            loss = loss + self.ssim * dissimilarity(results, targets)
        if self.coarse:
            loss = loss + self.coarse * each_mean(F.avg_pool2d(error, 4).abs())
        if self.smooth:
            grey = luma(targets)
            detail = F.avg_pool2d((grey - F.avg_pool2d(grey, 5, 1, 2, count_include_pad=False)).abs(), 4)
            weights = 1 / (1 + (F.avg_pool2d(detail, 3, 1, 1, count_include_pad=False) / 0.008) ** 2)
            loss = loss + self.smooth * each_mean(F.avg_pool2d(error.abs(), 4) * weights)
        if self.edges:
            loss = loss + self.edges * edge_area(results)
        if self.wobble or self.steepness:
            edges = TrueEdges(targets)
            loss = loss + self.wobble * edges.wobble(results) + self.steepness * edges.steepness_error(results)
        if self.weave:
            loss = loss + self.weave * weave(error)
        if self.chroma:
            means = F.avg_pool2d(error, 4)
            loss = loss + self.chroma * sum(each_mean((means - luma(means)).diff(dim=axis).abs()) for axis in (2, 3))
        return (self.knee * (loss / self.knee).log1p() if self.knee else loss).mean()

    def figures(self, results: Tensor, pairs: Pairs) -> dict[str, Tensor]:
        return {"psnr": psnr(results, pairs.targets).mean(), "loss": self.loss(results, pairs)}


@dataclass(frozen=True)
class CautiousSpec:
    """Decibels gained over the input, which is enlarged bicubically for a network that enlarges.

    A decibel lost counts `1 + harm` times, so boldness needs evidence.
    """

    harm: float = 2.0
    kind: Literal["cautious"] = "cautious"

    def _gains(self, results: Tensor, pairs: Pairs) -> Tensor:
        given = F.interpolate(pairs.inputs, results.shape[2:], mode="bicubic")
        before, after = (each_mean((x - pairs.targets) ** 2) + 3e-4 for x in (given, results))
        return 10 * (before / after).log10()

    def loss(self, results: Tensor, pairs: Pairs) -> Tensor:
        gains = self._gains(results, pairs)
        return (self.harm * F.softplus(-gains, beta=3) - gains).mean() / 100

    def figures(self, results: Tensor, pairs: Pairs) -> dict[str, Tensor]:
        gains = self._gains(results, pairs)
        return {"gain": gains.mean(), "harmed": (gains < -1).float().mean(), "loss": self.loss(results, pairs)}


def _overlap(chances: Tensor, targets: Tensor) -> Tensor:
    common = (chances * targets).sum((1, 2, 3))
    return common / ((chances + targets).sum((1, 2, 3)) - common + 1e-3)


@dataclass(frozen=True)
class MaskSpec:
    """Cross-entropy on logits, plus one minus the soft overlap, which makes a small screen count like a large one."""

    overlap: float = 0.5
    kind: Literal["mask"] = "mask"

    def loss(self, results: Tensor, pairs: Pairs) -> Tensor:
        targets = pairs.targets
        missed = 1 - _overlap(results.sigmoid(), targets).mean()
        return F.binary_cross_entropy_with_logits(results, targets) + self.overlap * missed

    def figures(self, results: Tensor, pairs: Pairs) -> dict[str, Tensor]:
        overlap = _overlap((results > 0).float(), (pairs.targets > 0.5).float())
        return {"overlap": overlap.mean(), "right": (overlap > 0.9).float().mean(), "loss": self.loss(results, pairs)}


@dataclass(frozen=True)
class KernelSpec:
    """The kernel's entries, its second moments in squared pixels, and the noise level's logarithm."""

    moments: float = 0.1
    noise: float = 0.2
    kind: Literal["kernel"] = "kernel"

    def _errors(self, results: Tensor, pairs: Pairs) -> dict[str, Tensor]:
        gap = results - pairs.targets
        found, true = ((side[:, 1, 0, 0] + 0.5).log() for side in (results, pairs.targets))
        return {
            "shape": gap[:, 0].abs().sum((1, 2)).mean(),
            "moments": second_moments(gap).abs().mean(),
            "noise": (found - true).abs().mean(),
        }

    def loss(self, results: Tensor, pairs: Pairs) -> Tensor:
        errors = self._errors(results, pairs)
        return errors["shape"] + self.moments * errors["moments"] + self.noise * errors["noise"]

    def figures(self, results: Tensor, pairs: Pairs) -> dict[str, Tensor]:
        return self._errors(results, pairs) | {"loss": self.loss(results, pairs)}
