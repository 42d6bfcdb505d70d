# A streaming job with a standby, whose rolling update hands the job over. See docs/deploying.md.
# Set the image and the storage class, and make the token first:
#   kubectl create secret generic strobe-job --from-literal=console-token="$(openssl rand -hex 16)"
apiVersion: apps/v1
kind: Deployment
metadata:
  name: strobe-job
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    # An old pod is stopped only once a new one is ready.
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  minReadySeconds: 15
  # Allow for the time that a standby needs to load the state.
  progressDeadlineSeconds: 1800
  selector:
    matchLabels:
      app: strobe-job
  template:
    metadata:
      labels:
        app: strobe-job
    spec:
      # A job has 25 s to commit and end, and other shutdown hooks may take 3 s more.
      terminationGracePeriodSeconds: 40
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        # Keep it through all versions, since a checkpoint's files are private to their user.
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app: strobe-job
      containers:
        - name: job
          image: registry.example.com/strobe-job:1
          # No shell in between, so that SIGTERM reaches the JVM.
          command: [java, "-XX:MaxRAMPercentage=50", -jar, /app/job.jar]
          args:
            - --runner=StrobeRunner
            - --standby
            - --jobName=strobe-job
            - --checkpointLocation=/var/lib/strobe-job/checkpoint
            - --consolePort=4040
            - --consoleHost=0.0.0.0
          env:
            - name: STROBE_CONSOLE_TOKEN
              valueFrom:
                secretKeyRef:
                  name: strobe-job
                  key: console-token
          ports:
            - name: console
              containerPort: 4040
          # The port opens once the pipeline is built and planned, before any state is read.
          startupProbe:
            httpGet: { path: /healthz, port: console }
            periodSeconds: 2
            failureThreshold: 300
          # Fails for a hung job, and for a standby that cannot read the checkpoint.
          livenessProbe:
            httpGet: { path: /healthz, port: console }
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          # Passes for a job that commits, and for a standby that fits the state and has loaded it.
          readinessProbe:
            httpGet: { path: /readyz, port: console }
            periodSeconds: 2
            timeoutSeconds: 2
            failureThreshold: 2
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 4Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - { name: checkpoint, mountPath: /var/lib/strobe-job }
            - { name: stores, mountPath: /tmp }
      volumes:
        - name: checkpoint
          persistentVolumeClaim:
            claimName: strobe-job
        # Each pod's working copy of the state.
        - name: stores
          emptyDir: {}
---
# All pods mount it at once. With a checkpoint on S3 or HDFS, leave it out.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: strobe-job
spec:
  accessModes: [ReadWriteMany]
  storageClassName: shared-files
  resources:
    requests:
      storage: 20Gi
---
# Headless: one address for all pods would lead to the owner only by chance.
apiVersion: v1
kind: Service
metadata:
  name: strobe-job
  labels:
    app: strobe-job
spec:
  clusterIP: None
  # So that a sick job can still be scraped.
  publishNotReadyAddresses: true
  selector:
    app: strobe-job
  ports:
    - { name: console, port: 4040, targetPort: console }
---
# Draining nodes never takes the owner and its standby together.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: strobe-job
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: strobe-job
