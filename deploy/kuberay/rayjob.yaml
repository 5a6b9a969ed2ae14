# Training as a RayJob, for KubeRay 1.6 or later. Push the image, then put its name and your bucket below.
#   kubectl create secret generic league-s3 --from-env-file=FILE  # AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY
#   kubectl apply -f deploy/kuberay/rayjob.yaml
apiVersion: ray.io/v1
kind: RayJob
metadata:
  name: league-train
spec:
  entrypoint: league train connect-four --out s3://my-bucket/team --minutes 60
  backoffLimit: 3 # If the head is lost, a new cluster runs the same command, which resumes.
  shutdownAfterJobFinishes: true
  rayClusterSpec:
    rayVersion: "2.61.0"
    authOptions:
      mode: token # KubeRay makes the token. The dashboard needs it, and stays inside the cluster.
    headGroupSpec:
      serviceType: ClusterIP
      rayStartParams:
        num-cpus: "0" # The trainer and the learner run here.
      template:
        spec:
          securityContext: &user
            runAsNonRoot: true
            runAsUser: 1000
          containers:
            - name: head
              image: selfplay-league:cpu
              envFrom:
                - secretRef:
                    name: league-s3
              resources:
                requests: {cpu: "2", memory: 8Gi}
                limits: {cpu: "2", memory: 8Gi}
              securityContext: &confined
                allowPrivilegeEscalation: false
                capabilities:
                  drop: [ALL]
    workerGroupSpecs:
      - groupName: self-play
        replicas: 2
        minReplicas: 1
        maxReplicas: 16
        rayStartParams: {}
        template:
          spec:
            securityContext: *user
            containers:
              - name: worker
                image: selfplay-league:cpu
                resources:
                  requests: {cpu: "4", memory: 4Gi}
                  limits: {cpu: "4", memory: 4Gi}
                securityContext: *confined
