"""The baselines by name, in the order of the tables."""

from fuzzgan.searches.baselines.baseline import Baseline
from fuzzgan.searches.baselines.gradient import DLFuzz, Fgsm, L2Pgd, LinfPgd, RefereedPgd
from fuzzgan.searches.baselines.mutation import DeepHunter, RandomAffine

BASELINES: dict[str, type[Baseline]] = {
    kind.name: kind
    for kind in (RandomAffine, DeepHunter, DLFuzz, Fgsm, L2Pgd, LinfPgd, RefereedPgd)
}
