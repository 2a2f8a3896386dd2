from typing import Annotated, Literal

from pydantic import Field

from fuzzgan.settings import Count, Section
from fuzzgan.training.settings import ClassifierSettings


class StudySettings(Section):
    method: Literal["refereed", "paper"]
    images_per_class: Annotated[Count, Field(multiple_of=2)]


class DetectorSettings(ClassifierSettings):
    width: Count
    held_out_share: Annotated[float, Field(gt=0, lt=1)]
