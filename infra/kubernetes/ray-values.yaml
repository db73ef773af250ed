# For the chart kuberay/ray-cluster. Never installed: see docs/operations.md.
#
# The Secret evenhand-cluster is the environment of every job: RAY_AUTH_TOKEN, AWS_ACCESS_KEY_ID,
# AWS_SECRET_ACCESS_KEY, AWS_ENDPOINT_URL (unless it is AWS's own S3), MLFLOW_TRACKING_URI, and each
# key that an audit names.

# The dashboard, for Airflow's connection, is then http://evenhand-head-svc:8265.
fullnameOverride: evenhand

# Without GPUs, use the ray-cpu image and disable the group gpu.
image:
  repository: registry.example.com/evenhand-ray-gpu
  tag: 0.2.0

common:
  containerEnv:
    - {name: RAY_AUTH_MODE, value: token}
    - {name: RAY_USAGE_STATS_ENABLED, value: "0"}
    # KubeRay copies a container's `env` into its init container, which also needs the token.
    - name: RAY_AUTH_TOKEN
      valueFrom:
        secretKeyRef: {name: evenhand-cluster, key: RAY_AUTH_TOKEN}

head:
  # Each stage's driver runs here. Models go to the workers.
  rayStartParams: {num-cpus: "0", disable-usage-stats: "true"}
  envFrom: &cluster
    - secretRef: {name: evenhand-cluster}
  podSecurityContext: &user {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
  securityContext: &unprivileged
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
  resources:
    requests: {cpu: "2", memory: 12Gi}
    limits: {cpu: "4", memory: 12Gi}

worker:
  groupName: cpu
  replicas: 1
  minReplicas: 1
  maxReplicas: 4
  envFrom: *cluster
  podSecurityContext: *user
  securityContext: *unprivileged
  resources:
    requests: {cpu: "4", memory: 16Gi}
    limits: {cpu: "4", memory: 16Gi}

additionalWorkerGroups:
  gpu:
    disabled: false
    replicas: 1
    minReplicas: 1
    maxReplicas: 4
    rayStartParams: {}
    envFrom: *cluster
    podSecurityContext: *user
    securityContext: *unprivileged
    resources:
      requests: {cpu: "8", memory: 48Gi, nvidia.com/gpu: 1}
      limits: {cpu: "8", memory: 48Gi, nvidia.com/gpu: 1}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
    volumes:
      - {name: log-volume, emptyDir: {}}
    volumeMounts:
      - {name: log-volume, mountPath: /tmp/ray}

service:
  type: ClusterIP
