import pytest
import torch

from crispen.learn.degrade.optics import gaussian_blur
from crispen.learn.training.edges import TrueEdges, edge_area
from crispen.learn.training.measures import weave


def step(angle, contrast=0.5, shift=0.0, waves=0.0):
    y, x = torch.meshgrid(*[torch.arange(64.0) - 32] * 2, indexing="ij")
    cos, sin = torch.tensor(angle).cos(), torch.tensor(angle).sin()
    distance = x * cos + y * sin + shift + waves * (0.6 * (y * cos - x * sin)).sin()
    return (0.5 + contrast / 2 * distance.tanh()).expand(1, 3, 64, 64)


def test_a_chequer_counts_as_edges():
    chequer = 0.5 + 0.05 * ((torch.arange(16) + torch.arange(16)[:, None]) % 2).expand(1, 3, 16, 16)
    assert edge_area(chequer) > 3 * edge_area(torch.full_like(chequer, 0.5))


@pytest.mark.parametrize("contrast", [0.08, 0.8])
@pytest.mark.parametrize("angle", [0.0, 0.3, 0.8, 1.9])
def test_a_wavy_edge_wobbles_more_than_a_misplaced_one(angle, contrast):
    edges = TrueEdges(step(angle, contrast))
    assert edges.wobble(step(angle, contrast, waves=0.7)) > 1.5 * edges.wobble(step(angle, contrast, shift=0.7))


@pytest.mark.parametrize("angle", [0.0, 0.3, 0.8, 1.9])
def test_a_blurred_edge_is_further_from_the_true_steepness_than_a_misplaced_one(angle):
    edges = TrueEdges(truth := step(angle))
    assert edges.steepness_error(truth) == 0
    assert edges.steepness_error(gaussian_blur(truth, 2)) > 1.5 * edges.steepness_error(step(angle, shift=0.7))


@pytest.mark.parametrize("truth", [torch.zeros(1, 3, 64, 64), step(0.0, 1), step(0.785398, 1)])
def test_a_perfect_result_has_finite_gradients(truth):
    edges, result = TrueEdges(truth), truth.clone().requires_grad_()
    (edges.wobble(result) + edges.steepness_error(result)).sum().backward()
    assert result.grad.isfinite().all()


@pytest.mark.parametrize("channel", range(3))
def test_a_weave_in_any_colour_counts_far_more_than_grain_as_strong(channel):
    grain = 0.01 * torch.randn(1, 3, 128, 128, generator=torch.Generator().manual_seed(channel))
    grain[:, torch.arange(3) != channel] = 0
    assert weave(grain[..., :4, :4].repeat(1, 1, 32, 32)) > 5 * weave(grain)
