"""Run one from the repository's root, as `python -m benchmarks.search.team_lead`."""

import os

# Speeds are for one core, and the numerical libraries read these when they are first imported.
for _name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(_name, "1")
