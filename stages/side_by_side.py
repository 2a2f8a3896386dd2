"""`dvc repro`, with two stages at a time. Networks this small do not fill the cores alone."""

import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter

import torch
from dvc.repo import Repo

from fuzzgan.core.errors import guarded
from fuzzgan.core.settings import general_settings, read_params
from stages.runner import PARAMS

LANES = 2


def in_lanes(needs: dict[str, set[str]], work: Callable[[str], int], lanes: int) -> int:
    """Each stage once those that it `needs` are done, the first listed first.

    After a failure it starts no other, and gives that status when the running ones have ended.
    """
    (order := TopologicalSorter(needs)).prepare()
    ready, running, status = set[str](), dict[Future[int], str](), 0
    with ThreadPoolExecutor(lanes) as pool:
        while order.is_active() and not status:
            ready |= {*order.get_ready()}
            for name in [name for name in needs if name in ready][: lanes - len(running)]:
                ready.remove(name)
                running[pool.submit(work, name)] = name
            for ended in wait(running, return_when=FIRST_COMPLETED).done:
                status = status or ended.result()
                order.done(running.pop(ended))
    return status


def main() -> int:
    repro, cores = (
        [sys.executable, "-m", "dvc", "--wait-for-lock", "repro"],
        torch.get_num_threads(),
    )
    general = general_settings(read_params(PARAMS))
    # A GPU, or several processes, are kept busy by one stage.
    if cores < LANES or torch.cuda.is_available() or general.distributed.ranks > 1:
        return subprocess.call(repro)
    with Repo() as repo:
        graph = repo.index.graph
        needs = {stage.addressing: {each.addressing for each in graph[stage]} for stage in graph}
    environment = os.environ | {"OMP_NUM_THREADS": str(cores // LANES)}
    return in_lanes(
        needs, lambda name: subprocess.call([*repro, "-s", name], env=environment), LANES
    )


if __name__ == "__main__":
    sys.exit(guarded(main))
