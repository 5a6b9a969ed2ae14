"""An inference server in a thread, on torch's CPU backend."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import torch

from league.nets.runtime.server import InferenceServer

needs_linux = pytest.mark.skipif(sys.platform != "linux", reason="the server needs Linux")


@contextmanager
def serving(name, module):
    server, stop = InferenceServer(name, module, torch.device("cpu"), 32, 1), []

    def serve():
        while not stop:
            server.turn()

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(serve)
        try:
            yield server
        finally:
            stop.append(True)
            running.result()
            server.close()
