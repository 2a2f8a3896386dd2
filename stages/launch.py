"""Starting a training stage again under torchrun, when params.yaml asks for several processes."""

import os
import sys
import uuid

from fuzzgan.errors import FuzzGANError
from fuzzgan.settings import DistributedSettings, under_torchrun


def is_first_rank() -> bool:
    return not under_torchrun() or os.environ["RANK"] == "0"


def torchrun_command(settings: DistributedSettings, module: str, arguments: list[str]) -> list[str]:
    """The launcher runs the rest once on each node."""
    options = [f"--nnodes={settings.nodes}", f"--nproc-per-node={settings.processes}"]
    if settings.nodes == 1:
        options += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]  # Any free port.
    else:
        options += [f"--rdzv-endpoint={settings.rendezvous}"]
    options += ["--rdzv-backend=c10d", f"--rdzv-id={uuid.uuid4().hex}"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", *options]
    return [*settings.launcher, *torchrun, "-m", module, *arguments]


def relaunch(settings: DistributedSettings, module: str) -> None:
    """Does not return: torchrun takes this process's place, and so gets its signals."""
    command = torchrun_command(settings, module, sys.argv[1:])
    try:
        os.execvp(command[0], command)
    except OSError as error:
        raise FuzzGANError(f"Cannot start distributed.launcher, {command[0]}: {error}") from error
