from typing import Any, Literal

from pydantic import ConfigDict

from fuzzgan.data.settings import ReadingSettings
from fuzzgan.networks.settings import BackboneSettings
from fuzzgan.settings import Count, Positive, Section, Share, Weight
from fuzzgan.target.settings import CheckSettings, ModelSettings

Recipe = Literal["drawings", "photos"]
Start = Literal["generated", "real"]


class OwnSubject(ModelSettings):
    """`set` changes the defaults, by dotted or nested keys."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    data: str
    classes: list[str] | None = None
    referee: ModelSettings | None = None
    set: dict[str, Any] = {}  # noqa: RUF012


class RuleSettings(Section):
    recipe: Literal["auto"] | Recipe
    start: Literal["auto"] | Start
    max_drawing_side: Count
    min_paper_share: Share
    min_class_images: Count


class EffortSettings(Section):
    gflops: dict[Recipe, Positive]
    gflops_per_megapixel: Weight
    cells: dict[Recipe, Count]
    max_cell_pixels: Count
    floors: dict[str, Count]


class Policy(Section):
    """All that is needed before a recipe is chosen."""

    reading: ReadingSettings
    check: CheckSettings
    rule: RuleSettings
    effort: EffortSettings
    spare_backbone: BackboneSettings
