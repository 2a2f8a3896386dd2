"""A `python` for DVC's stages that forks from a process with the libraries already imported.

Importing them takes most of a smoke stage's time. FuzzGAN itself is imported anew by each stage,
from the project that it runs in.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

LIBRARIES = (
    *("torch._dynamo", "timm", "foolbox", "pandas", "scipy.stats", "pydantic.main", "joblib"),
    *("matplotlib.figure", "matplotlib.backends.backend_agg", "jinja2", "tabulate", "lmdb"),
)
CLIENT = """#!{python} -IS
import json, os, signal, socket, sys
if sys.argv[1:2] != ["-m"] or not sys.argv[2].startswith("stages."):
    os.execv(sys.executable, [sys.executable, *sys.argv[1:]])
with socket.socket(socket.AF_UNIX) as server:
    server.connect({address!r})
    socket.send_fds(server, [b"."], [0, 1, 2])
    server.sendall(json.dumps([sys.argv[1:], os.getcwd(), dict(os.environ)]).encode() + b"\\n")
    signal.signal(signal.SIGINT, lambda *_: server.send(b"!"))
    sys.exit((server.recv(1) or [137])[0])
"""


@cache
def warm_python():
    """The folder to put first on PATH."""
    folder = TemporaryDirectory(dir="/tmp")  # A socket's address must be short.
    address, client = f"{folder.name}/socket", Path(folder.name) / "python"
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        server = subprocess.Popen(
            [sys.executable, "-P", __file__],
            stdin=listener,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"HF_HUB_OFFLINE": "1"},
        )
    atexit.register(lambda: (server.kill(), server.wait(), folder.cleanup()))
    client.write_text(CLIENT.format(python=sys.executable, address=address))
    client.chmod(0o700)
    return folder.name


def share_fate(client):
    """Ctrl-C and a kill reach the stage as they reached its client."""
    with suppress(OSError):
        while client.recv(1):
            os.kill(os.getpid(), signal.SIGINT)
    os.kill(os.getpid(), signal.SIGKILL)


def run_stage(client):
    for number, descriptor in enumerate(socket.recv_fds(client, 1, 3)[1]):
        os.dup2(descriptor, number)
    (_, module, *arguments), folder, variables = json.loads(client.makefile().readline())
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    sys.path.insert(0, folder)
    sys.argv[1:], status = arguments, 0
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=share_fate, args=[client], daemon=True).start()
    try:
        runpy.run_module(module, run_name="__main__", alter_sys=True)
    except BaseException as ended:
        if not isinstance(status := getattr(ended, "code", ended), int):
            sys.excepthook(*sys.exc_info())
            status = 1
    sys.stdout.flush()
    client.send(bytes([status]))


if __name__ == "__main__":
    for name in LIBRARIES:
        import_module(name)
    gc.freeze()  # Or each stage's collector would copy every page of the libraries.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    listening = socket.socket(fileno=os.dup(0))
    while True:
        with listening.accept()[0] as connection:
            if not os.fork():
                try:
                    run_stage(connection)
                finally:
                    os._exit(0)
