from typing import Annotated, Literal, get_args

from pydantic import Field

from fuzzgan.settings import Count, Section, Share, Weight

MAX_SECTIONS = 100_000
CriterionName = Literal["nc", "kmnc", "nbc", "snac", "tknc", "nlc"]
CRITERIA: tuple[CriterionName, ...] = get_args(CriterionName)


class CoverageSettings(Section):
    criterion: CriterionName
    keep: Literal["all", "gains"]
    threshold: Share
    sections: Annotated[Count, Field(le=MAX_SECTIONS)]
    boundary_sigmas: Weight
    top: Count
    range_images: Count
