from typing import Literal, get_args

from fuzzgan.settings import Count, Section, Share, Weight

CriterionName = Literal["nc", "kmnc", "nbc", "snac", "tknc", "nlc"]
CRITERIA: tuple[CriterionName, ...] = get_args(CriterionName)


class CoverageSettings(Section):
    criterion: CriterionName
    keep: Literal["all", "gains"]
    threshold: Share
    sections: Count
    boundary_sigmas: Weight
    top: Count
    range_images: Count
