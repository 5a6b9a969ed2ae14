"""Runs inside the test's network namespace: starts the command given, asks it, and stops it."""

import json
import os
import subprocess
import sys

import httpx
import psutil

command = [*sys.argv[1:], "--port", "8000"]
environment = os.environ | {"LEAGUE_TOKEN": "sesame"}
with subprocess.Popen(
    command, stdout=sys.stderr, stderr=subprocess.PIPE, text=True, env=environment
) as process:
    try:
        for line in process.stderr:
            print(line, end="", file=sys.stderr)
            if line.startswith("Serving"):
                break
        client = httpx.Client(base_url="http://127.0.0.1:8000", timeout=120, trust_env=False)
        token = {"Authorization": "Bearer sesame"}
        report = {
            "advice": client.post("/v1/advice", json={"moves": "4453"}, headers=token).json(),
            "statuses": [
                client.post("/v1/advice", json={}).status_code,
                client.post("/v1/advice", json={"moves": "8"}, headers=token).status_code,
                client.get("/readyz").status_code,
                client.get("/page/main.js").status_code,
            ],
            "listeners": [c.laddr.ip for c in psutil.net_connections() if c.status == "LISTEN"],
        }
        children = psutil.Process(process.pid).children(recursive=True)
        report["replicas"] = sum("ServeReplica" in " ".join(c.cmdline()) for c in children)
    finally:
        process.terminate()
        print(process.communicate(timeout=120)[1], file=sys.stderr)
print(json.dumps(report | {"code": process.returncode}))
