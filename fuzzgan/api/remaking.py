"""Making a test again from its source and cause."""

from PIL import Image

from fuzzgan.api.arguments import Conditions, Place, entry_point
from fuzzgan.api.opening import is_by_conditions, opened
from fuzzgan.checking.conditions import DOMAINS
from fuzzgan.core.errors import FuzzGANError
from fuzzgan.data.images import to_picture
from fuzzgan.domains.conditions import apply_cause
from fuzzgan.steps.conditions_oracle import ThePool
from fuzzgan.steps.conditions_search import Moves
from fuzzgan.steps.inputs import Inspected


@entry_point
def remake(run: Place, source: str, cause: str, *, conditions: Conditions = ()) -> Image.Image:
    """The run's held-out photo `source`, at the model's size, under any `cause`.

    With a row of a manifest it gives that test, to the pixel. Give your own `conditions` again if
    they were objects, or were not the run's.
    """
    if not is_by_conditions(job := opened(run, None, None, None, conditions=conditions)):
        raise FuzzGANError(f"The run in {run} did not search by conditions.")
    pool, known = job.get(ThePool), DOMAINS[job.get(Inspected)["recipe"]].conditions
    if source not in pool.names:
        raise FuzzGANError(f"The run has no held-out photo {source!r}.")
    original = to_picture(pool.images.pixels[pool.names.index(source)])
    return apply_cause(original, cause, [*known, *(move.condition for move in job.get(Moves))])
