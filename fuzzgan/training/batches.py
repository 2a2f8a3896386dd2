"""Shuffled epochs, addressed by step number so that a resumed run sees the same batches."""

import torch
from torch import Tensor

from fuzzgan.core.compute import Compute
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import Images, to_float

# Of a GPU's free memory. The networks need the rest.
MAX_DEVICE_SHARE = 0.6


class Batches:
    """`size` is for all ranks together. `extra` joins the images without a copy of them."""

    def __init__(
        self, images: Images, size: int, compute: Compute, extra: Images | None = None
    ) -> None:
        parts = [images, extra] if extra else [images]
        self.count, self.compute = sum(map(len, parts)), compute
        self.size = min(size, self.count)
        if self.size < compute.ranks:
            raise FuzzGANError(f"{compute.ranks} processes cannot share a batch of {self.size}.")
        self.per_epoch = self.count // self.size
        self._home = torch.device("cpu")
        if compute.data_on_device:
            torch.cuda.empty_cache()  # An earlier training's images may still count as used.
            free, _ = torch.cuda.mem_get_info(compute.device)
            if sum(part.pixels.numel() for part in parts) < MAX_DEVICE_SHARE * free:
                self._home = compute.device
        self._pixels = [part.pixels.to(self._home) for part in parts]
        self._labels = torch.cat([part.labels for part in parts]).to(self._home)
        self._epoch, self._order = -1, torch.empty(0)

    def __getitem__(self, step: int) -> tuple[Tensor, Tensor]:
        """This rank's share of the step's float images and labels."""
        epoch, batch = divmod(step, self.per_epoch)
        compute = self.compute
        if epoch != self._epoch:
            with compute.stream(f"epoch {epoch}").seeded():
                self._epoch, self._order = epoch, torch.randperm(self.count).to(self._home)
        start = batch * self.size
        chosen = self._order[start + compute.rank : start + self.size : compute.ranks]
        first, *others = self._pixels
        pixels = first.index_select(0, chosen.clamp_max(len(first) - 1))
        for extra in others:
            from_extra = extra.index_select(0, (chosen - len(first)).clamp_min(0))
            pixels = torch.where((chosen < len(first)).view(-1, 1, 1, 1), pixels, from_extra)
        return to_float(self._send(pixels)), self._send(self._labels[chosen])

    def _send(self, tensor: Tensor) -> Tensor:
        """From pinned memory, a copy does not wait for the GPU."""
        if tensor.is_cpu and self.compute.device.type == "cuda":
            tensor = tensor.pin_memory()
        return tensor.to(self.compute.device, non_blocking=True)
