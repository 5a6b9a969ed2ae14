"""Serve a model as MLflow's users do, and print the replies to the bodies on standard input."""

import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import httpx

assert not [name for _, name in socket.if_nameindex() if name.startswith(("e", "w", "v"))]
os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
model, manager = [*sys.argv[1:], "local"][:2]
options = ["-m", model, "--env-manager", manager, "--host", "127.0.0.1", "--port", "5000"]
server = subprocess.Popen(["mlflow", "models", "serve", *options], stdout=sys.stderr)
try:
    client, replies = httpx.Client(base_url="http://127.0.0.1:5000", timeout=400), []
    while True:
        try:
            client.get("/ping").raise_for_status()
            break
        except httpx.ConnectError:
            assert server.poll() is None
            time.sleep(0.5)
    for kind, body in json.load(sys.stdin):
        content, headers = bytes.fromhex(body), {"Content-Type": kind}
        reply = client.post("/invocations", content=content, headers=headers)
        replies.append((reply.status_code, reply.json()))
    print(json.dumps(replies))
finally:
    server.terminate()  # Its own child gets the same signal once it has gone.
    server.wait()
