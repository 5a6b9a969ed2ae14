# The move-advice service as a RayService, for KubeRay 1.6 or later. Push the image, and put its name below.
#   kubectl create secret generic league-service --from-literal=LEAGUE_TOKEN="$(openssl rand -hex 32)"
#   kubectl apply -f deploy/kuberay/rayservice.yaml
apiVersion: ray.io/v1
kind: RayService
metadata:
  name: league-advice
spec:
  serveConfigV2: |
    applications:
      - name: league
        import_path: league.api.serving:ray_application
        route_prefix: /
        args:
          leagues: ["builtin:connect-four"]
        deployments:
          - name: advice
            num_replicas: 2
  rayClusterConfig:
    rayVersion: "2.61.0"
    authOptions:
      mode: token # KubeRay makes the token. The dashboard needs it, and stays inside the cluster.
    headGroupSpec:
      serviceType: ClusterIP
      rayStartParams:
        num-cpus: "0"
      template:
        spec:
          securityContext: &user
            runAsNonRoot: true
            runAsUser: 1000
          containers:
            - name: head
              image: selfplay-league:cpu
              envFrom: &token
                - secretRef:
                    name: league-service
              resources:
                requests: {cpu: "1", memory: 4Gi}
                limits: {cpu: "1", memory: 4Gi}
              securityContext: &confined
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
    workerGroupSpecs:
      - groupName: advice
        replicas: 2
        minReplicas: 1
        maxReplicas: 8
        rayStartParams: {}
        template:
          spec:
            securityContext: *user
            containers:
              - name: worker
                image: selfplay-league:cpu
                envFrom: *token
                resources:
                  requests: {cpu: "2", memory: 3Gi}
                  limits: {cpu: "2", memory: 3Gi}
                securityContext: *confined
