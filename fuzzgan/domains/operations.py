"""Differentiable building blocks, shared by the learned edit, augmentation and baselines."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor


def uniform(images: Tensor, low: float, high: float) -> Tensor:
    """One random value for each image, (N, 1, 1, 1)."""
    return images.new_empty(len(images), 1, 1, 1).uniform_(low, high)


def sometimes(chance: float, changed: Tensor, images: Tensor) -> Tensor:
    return torch.lerp(images, changed, (uniform(images, 0, 1) < chance).to(images.dtype))


def grainy(images: Tensor, most: float) -> Tensor:
    """With Gaussian noise, of a deviation up to `most` in each image."""
    return images + uniform(images, 0, most) * torch.randn_like(images)


@cache
def _bicubic_weights(cells: int, size: int, device: torch.device) -> Tensor:
    basis = torch.eye(cells, device=device)[None, None]
    return F.interpolate(basis, (size, cells), mode="bicubic", align_corners=False)[0, 0]


def smooth(field: Tensor, like: Tensor) -> Tensor:
    """Bicubic upsampling to the size of `like`, as two products: far faster to differentiate."""
    rows = _bicubic_weights(field.shape[2], like.shape[2], field.device)
    columns = _bicubic_weights(field.shape[3], like.shape[3], field.device)
    return rows @ (field @ columns.T)


def resized(images: Tensor, size: tuple[int, int]) -> Tensor:
    if images.shape[2:] == size:
        return images
    shrinks = images.shape[2] > size[0] or images.shape[3] > size[1]
    return F.interpolate(images, size, mode="bilinear", antialias=shrinks)


def random_field(images: Tensor, channels: int, cells: int) -> Tensor:
    """Smooth noise in about [-1, 1], (N, channels, H, W)."""
    return smooth(images.new_empty(len(images), channels, cells, cells).uniform_(-1, 1), images)


@cache
def _coordinates(size: torch.Size, device: torch.device) -> Tensor:
    y, x = ((torch.arange(n, device=device) * 2 + 1) / n - 1 for n in size)
    return torch.stack(torch.meshgrid(x, y, indexing="xy"))[None]


def coordinates(images: Tensor) -> Tensor:
    """The (x, y) of each pixel's centre in [-1, 1], (1, 2, H, W)."""
    return _coordinates(images.shape[2:], images.device)


def warp(images: Tensor, flow: Tensor) -> Tensor:
    """Read each pixel from `flow` (N, 2, H, W) away, in half-widths."""
    grid = (coordinates(images) + flow).permute(0, 2, 3, 1)
    return F.grid_sample(images, grid, padding_mode="border", align_corners=False)


def affine_flow(
    images: Tensor, radians: Tensor, zoom: Tensor, shear: Tensor, shift: Tensor
) -> Tensor:
    """The flow of an affine map. `shift` is (N, 2, 1, 1); the others are (N, 1, 1, 1)."""
    place = coordinates(images)
    x, y = place[:, :1] + shear * place[:, 1:], place[:, 1:]
    cos, sin = radians.cos() / zoom, radians.sin() / zoom
    return torch.cat([cos * x - sin * y, sin * x + cos * y], 1) + shift - place


def random_affine_flow(images: Tensor, strength: float) -> Tensor:
    """At strength 1: up to 29 degrees, 25% zoom, 0.3 of shear and 0.25 half-widths of shift."""

    def spread(limit: float) -> Tensor:
        return uniform(images, -limit * strength, limit * strength)

    shift = torch.cat([spread(0.25), spread(0.25)], 1)
    return affine_flow(images, spread(0.5), spread(0.22).exp(), spread(0.3), shift)


def blur(images: Tensor) -> Tensor:
    """A 3×3 binomial blur."""
    padded = F.pad(images, (1, 1, 1, 1), mode="replicate")
    rows = padded[..., :-2, :] + 2 * padded[..., 1:-1, :] + padded[..., 2:, :]
    return (rows[..., :-2] + 2 * rows[..., 1:-1] + rows[..., 2:]) / 16


def edges(images: Tensor) -> Tensor:
    """Change in brightness per pixel. Adding d times this moves outlines out by d pixels."""
    padded = F.pad(images, (1, 1, 1, 1), mode="replicate")
    across = padded[..., 1:-1, 2:] - padded[..., 1:-1, :-2]
    down = padded[..., 2:, 1:-1] - padded[..., :-2, 1:-1]
    return (across.square() + down.square()).sqrt() / 2


def random_box(images: Tensor, smallest: float, largest: float) -> Tensor:
    """A 0/1 mask (N, 1, H, W) of one rectangle, with sides given as shares of the image's."""
    centre = images.new_empty(len(images), 2, 1, 1).uniform_(-0.8, 0.8)
    reach = torch.empty_like(centre).uniform_(smallest, largest)
    inside = ((coordinates(images) - centre).abs() < reach).to(images.dtype)
    return inside[:, :1] * inside[:, 1:]
