from typing import Any, Literal

from pydantic import ConfigDict

from fuzzgan.classifiers.accuracy import CheckSettings
from fuzzgan.classifiers.settings import ModelSettings
from fuzzgan.core.settings import Count, Positive, Section, Share, Weight
from fuzzgan.networks.backbone import BackboneSettings
from fuzzgan.reading.selection import ReadingSettings

Recipe = Literal["drawings", "photos"]
Start = Literal["generated", "real"]
SearchName = Literal["conditions", "edit"]


class OwnSubject(ModelSettings):
    """`set` changes the defaults, by dotted or nested keys."""

    model_config = ConfigDict(coerce_numbers_to_str=True)
    data: str
    classes: list[str] | None = None
    referee: ModelSettings | None = None
    conditions: list[str] = []  # noqa: RUF012
    set: dict[str, Any] = {}  # noqa: RUF012


class RuleSettings(Section):
    recipe: Literal["auto"] | Recipe
    search: Literal["auto"] | SearchName
    start: Literal["auto"] | Start
    max_drawing_side: Count
    min_paper_share: Share
    min_class_images: Count


class EffortSettings(Section):
    gflops: dict[Recipe, Positive]
    gflops_per_megapixel: Weight
    cells: dict[Recipe, Count]
    max_cell_pixels: Count
    bound_sides: dict[Recipe, Count]
    floors: dict[str, Count]


class Policy(Section):
    """All that is needed before a recipe is chosen."""

    reading: ReadingSettings
    check: CheckSettings
    rule: RuleSettings
    effort: EffortSettings
    spare_backbone: BackboneSettings
