"""The repair as parts, for a training loop of the user's own."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from PIL import Image
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel
from torchvision import tv_tensors
from torchvision.transforms import v2

from fuzzgan.api.arguments import Conditions, Place, Settings
from fuzzgan.api.opening import opened
from fuzzgan.classifiers.classifier import leads
from fuzzgan.classifiers.outputs import tensors_in
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.core.files import read_json
from fuzzgan.data.images import from_picture, to_float, to_picture, to_pixels
from fuzzgan.repair.modes import evaluating
from fuzzgan.repair.practice import Practice
from fuzzgan.steps.inputs import Inspected, supplied
from fuzzgan.steps.mend import Regimen, TheRegimen

# A batch with more of its values outside the range of pixels is not what the run's model takes.
MAX_OUTSIDE = 0.2


class Augment(v2.Transform):  # type: ignore[misc]
    """A torchvision transform that applies a run's conditions, most often those that broke it.

    It takes Pillow images, and uint8 or [0, 1] tensors (..., C, H, W) of any size, and changes the
    share `p` of them. It never loads the run's model, and can be sent to DataLoader workers.
    """

    _transformed_types = (Image.Image, tv_tensors.Image, lambda each: type(each) is Tensor)

    def __init__(
        self,
        run: Place,
        p: float | None = None,
        *,
        conditions: Conditions = (),
        settings: Settings = None,
    ) -> None:
        super().__init__()
        if p is not None and not 0 <= p <= 1:
            raise FuzzGANError(f"p should be from 0 to 1, not {p!r}.")
        sections = "retrain", "conditions"
        job = opened(run, None, None, settings, *sections, conditions=conditions, computes=False)
        self._regimen: Regimen = job.get(TheRegimen)
        self._model = supplied(job.get(Inspected), "target")
        self._side = min(read_json(job.folders.suite / "summary.json")["image_shape"][1:])
        usual = self._practice.settings  # A bad condition is refused now, and not in a worker.
        self.p = 1 - usual.clean_share if p is None else p

    @cached_property
    def _practice(self) -> Practice:
        return self._regimen.practice()

    def __getstate__(self) -> dict[str, Any]:
        """Another process loads a user's conditions from their file, as this one did."""
        return {key: value for key, value in super().__getstate__().items() if key != "_practice"}

    def _some_changed(self, images: Tensor, lead_of: Callable[..., Tensor], tries: int) -> Tensor:
        """`lead_of` takes changed images and their rows."""
        if images.shape[1] not in (1, 3):
            raise FuzzGANError(f"Images should be (..., 1 or 3, H, W), not {tuple(images.shape)}.")
        if ((images < -0.01) | (images > 1.01)).float().mean() > MAX_OUTSIDE:
            raise FuzzGANError(
                "These are not pixels. Put Augment before Normalize, and give `hardest` a batch "
                "with the mean and std of the run."
            )
        if not len(rows := (torch.rand(len(images)) < self.p).nonzero()[:, 0].to(images.device)):
            return images
        practice, scale = self._practice, min(images.shape[2:]) / self._side
        hard, _ = practice.hardest(
            images[rows].clamp(0, 1), lambda x: lead_of(x, rows), tries, scale
        )
        return images.index_copy(0, rows, practice.worn(hard))

    def transform(self, inpt: Any, params: dict[str, Any]) -> Any:
        if isinstance(inpt, Image.Image):
            pixels = from_picture(inpt if inpt.mode == "L" else inpt.convert("RGB"))
            return to_picture(self.transform(pixels, params))
        if inpt.ndim < 3:  # Labels.
            return inpt
        batch, is_bytes = (
            inpt.as_subclass(Tensor).reshape(-1, *inpt.shape[-3:]),
            inpt.dtype == torch.uint8,
        )
        changed = self._some_changed(to_float(batch) if is_bytes else batch.float(), leads, 1)
        result = (to_pixels(changed) if is_bytes else changed.to(inpt.dtype)).reshape(inpt.shape)
        return tv_tensors.wrap(result, like=inpt) if isinstance(inpt, tv_tensors.Image) else result

    def _scores_in(self, output: Any) -> Tensor:
        heads = dict(tensors_in(output))
        scores = heads.get(self._model.get("output", ""), next(iter(heads.values()))).float()
        scores = scores.reshape(len(scores), -1)
        return F.pad(scores, (1, 0)) if scores.shape[1] == 1 else scores

    @torch.no_grad()
    def hardest(self, model: nn.Module, images: Tensor, labels: Tensor, tries: int = 3) -> Tensor:
        """The batch, with each changed image the worst of `tries` for `model` as it is now.

        `images` are as the run's model takes them, normalised, and `labels` are class indices. The
        model keeps its mode and statistics, and no other process is waited for.
        """
        if tries < 1 or labels.numel() != len(images) or not images.is_floating_point():
            raise FuzzGANError(
                "`hardest` takes float images, a class index for each, and tries from 1."
            )
        stored = self._model.get("preprocessing") or {"mean": [0], "std": [1]}
        mean, std = (
            torch.tensor(stored[key], device=images.device).view(-1, 1, 1)
            for key in ("mean", "std")
        )
        flipped = [1] * (stored.get("channel_order") == "bgr")
        model = model.module if isinstance(model, DistributedDataParallel) else model

        def normalised(pixels: Tensor) -> Tensor:
            return ((pixels.flip(flipped) - mean) / std).to(images.dtype)

        def lead_of(pixels: Tensor, rows: Tensor) -> Tensor:
            return leads(self._scores_in(model(normalised(pixels))), labels.flatten()[rows].long())

        with evaluating(model):
            return normalised(
                self._some_changed((images.float() * std + mean).flip(flipped), lead_of, tries)
            )
