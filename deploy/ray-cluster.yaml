# An AWS cluster for Ray's launcher, with spot workers. Push the image, and put its name below.
#   ray get-auth-token --generate
#   ray up deploy/ray-cluster.yaml
#   ray exec deploy/ray-cluster.yaml --tmux 'league train connect-four --out s3://my-bucket/team --address auto --minutes 60 --set cluster.wait_seconds=600'
cluster_name: league
max_workers: 8

# The launcher's own security group admits SSH, and the cluster's nodes to each other.
provider:
  type: aws
  region: us-east-1
  cache_stopped_nodes: false

auth:
  ssh_user: ubuntu

docker:
  image: selfplay-league:cpu
  container_name: league
  run_options:
    - --env AWS_EC2_METADATA_DISABLED=false # S3 is reached with the instance's role.
    - --env RAY_AUTH_TOKEN_PATH=/home/league/ray-token/auth_token

file_mounts:
  ~/ray-token/auth_token: ~/.ray/auth_token

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0} # The trainer and the learner run here.
    node_config:
      InstanceType: m7i.xlarge
  self-play:
    min_workers: 2
    max_workers: 8
    resources: {}
    node_config:
      InstanceType: c7i.xlarge
      InstanceMarketOptions: {MarketType: spot}

# The image has all that is needed, with the autoscaler's AWS client.
setup_commands: []
head_setup_commands: []

head_start_ray_commands:
  - ray stop
  - ray start --head --port=6379 --dashboard-host=127.0.0.1 --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ray start --address=$RAY_HEAD_IP:6379
