# One image for every role. From the repository's root:
#   docker build -f deploy/Dockerfile -t selfplay-league:cpu .
#   docker build -f deploy/Dockerfile -t selfplay-league:cuda --build-arg DEVICE=cuda .
# And a small one that only serves, without torch, Ray or MLflow:
#   docker build -f deploy/Dockerfile -t selfplay-league:slim --target slim .
ARG DEVICE=cpu

FROM python:3.11-slim AS base
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
COPY constraints.txt /src/

FROM base AS slim
COPY slim /src/slim
COPY configs /src/configs
COPY envs /src/envs
COPY league /src/league
# hadolint ignore=DL3013
RUN pip install --no-cache-dir -c /src/constraints.txt "/src/slim[chess]" \
    && useradd --create-home --uid 1000 league
USER 1000
WORKDIR /home/league
ENV HOME=/home/league NUMBA_CACHE_DIR=/home/league/.cache/numba
CMD ["league", "serve", "--help"]

FROM base AS torch-cpu
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
# hadolint ignore=DL3013
RUN pip install -c /src/constraints.txt --index-url "$TORCH_INDEX" torch

# Torch's default build brings CUDA's libraries. The host needs NVIDIA's driver and container toolkit.
FROM base AS torch-cuda
ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility
# hadolint ignore=DL3013
RUN pip install -c /src/constraints.txt torch

# hadolint ignore=DL3006
FROM torch-${DEVICE}
# KubeRay's probes call wget, and the cluster launcher calls rsync, ssh and tmux.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install -y --no-install-recommends openssh-client rsync tmux wget \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 league \
    && install -d -o league -g league /runs /mlflow
COPY pyproject.toml README.md /src/
COPY configs /src/configs
COPY envs /src/envs
COPY league /src/league
# hadolint ignore=DL3013
RUN pip install --no-cache-dir -c /src/constraints.txt "/src[chess,s3,serve]"

USER 1000
WORKDIR /home/league
# With this file, and these settings, Ray and MLflow send no reports and probe no metadata address.
RUN echo "{}" > ray_bootstrap_config.yaml
ENV HOME=/home/league \
    NUMBA_CACHE_DIR=/home/league/.cache/numba \
    RAY_AUTH_MODE=token \
    RAY_JOB_STOP_WAIT_TIME_S=60 \
    RAY_USAGE_STATS_ENABLED=0 \
    RAY_USAGE_STATS_REPORT_URL="" \
    MLFLOW_DISABLE_TELEMETRY=true \
    MLFLOW_MODEL_CATALOG_URI=""
CMD ["league", "--help"]
