# A head, two workers, MLflow and the move-advice service. From the repository's root:
#   export RAY_AUTH_TOKEN=$(openssl rand -hex 32) LEAGUE_TOKEN=$(openssl rand -hex 32)
#   docker compose -f deploy/compose.yaml up --build --detach
#   docker compose -f deploy/compose.yaml exec head \
#       league train connect-four --out /runs/team --address head:6379
name: league

# The head alone builds the image: services that build one tag at once collide.
x-image: &image
  image: selfplay-league:cpu
  pull_policy: never
  init: true
  restart: unless-stopped
  cap_drop: [ALL]

x-ray: &ray
  RAY_AUTH_TOKEN: ${RAY_AUTH_TOKEN:?set it to a long random string}
  MLFLOW_TRACKING_URI: http://mlflow:5000

services:
  # It offers no CPUs to self-play: the trainer and the learner run here.
  head:
    <<: *image
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [league, node, --head, --ip, head, --cpus, "0", --, --object-store-memory=2000000000]
    environment: *ray
    shm_size: 3gb
    volumes: ["runs:/runs"]

  # Add more at any time with: up --detach --scale worker=8
  worker:
    <<: *image
    command: [league, node, --address, "head:6379", --cpus, "2", --, --object-store-memory=500000000]
    environment: *ray
    shm_size: 1gb
    depends_on: [head]
    deploy:
      replicas: 2

  mlflow:
    <<: *image
    command:
      - mlflow
      - server
      - --host=0.0.0.0
      - --workers=1
      - --allowed-hosts=mlflow:5000,localhost:5000,127.0.0.1:5000
      - --backend-store-uri=sqlite:////mlflow/mlflow.db
      - --artifacts-destination=/mlflow/artifacts
    environment:
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["mlflow:/mlflow"]

  # With LEAGUE=/runs/team it follows that run's checkpoints.
  service:
    <<: *image
    command: [league, serve, "${LEAGUE:-builtin:connect-four}", --host, 0.0.0.0]
    environment:
      LEAGUE_TOKEN: ${LEAGUE_TOKEN:?set it to a long random string}
    ports: ["127.0.0.1:8000:8000"]
    volumes: ["runs:/runs:ro"]

volumes:
  mlflow:
  runs:
