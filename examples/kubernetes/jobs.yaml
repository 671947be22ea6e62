# Three Jobs that share a volume: one saves a plan, an Indexed Job runs its shards, and one
# merges them. Kubernetes doesn't order Jobs, so run.sh starts them one after another.
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: toolfault-results, labels: {step: plan}}
spec:
  accessModes: [ReadWriteMany] # needs a storage class that several nodes can mount
  resources: {requests: {storage: 1Gi}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: toolfault-plan, labels: {step: plan}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      # Results are private to their owner, so all three Jobs run as one user.
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      volumes:
        - {name: results, persistentVolumeClaim: {claimName: toolfault-results}}
      containers:
        - name: toolfault
          image: registry.example/agent-under-test:1
          volumeMounts:
            - {name: results, mountPath: /results}
          command: [sh, -ec]
          args:
            - |
              rm -rf /results/plan.json /results/clean /results/shard-* /results/junit.xml
              toolfault explore --dry-run -o /results/plan.json --run-dir /results/clean
---
apiVersion: batch/v1
kind: Job
metadata: {name: toolfault-shards, labels: {step: shards}}
spec:
  completionMode: Indexed
  completions: 3 # the same as SHARDS below
  parallelism: 3
  backoffLimitPerIndex: 1 # for a pod that is lost, not for an agent that fails
  podFailurePolicy:
    rules:
      - {action: FailJob, onExitCodes: {operator: In, values: [2]}} # bad usage or config won't heal
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      volumes:
        - {name: results, persistentVolumeClaim: {claimName: toolfault-results}}
      containers:
        - name: toolfault
          image: registry.example/agent-under-test:1
          volumeMounts:
            - {name: results, mountPath: /results}
          env:
            - {name: SHARDS, value: "3"}
          command: [sh, -ec]
          args:
            - |
              shard=$((JOB_COMPLETION_INDEX + 1)) # indexes count from 0, and shards from 1
              rm -rf "/results/shard-$shard"      # what a lost pod left
              status=0
              toolfault explore --plan /results/plan.json --shard "$shard/$SHARDS" --run-dir "/results/shard-$shard" || status=$?
              # 1 (a violation) and 3 (no verdict) are results for the gate. A retry could hide them.
              case $status in 0 | 1 | 3) ;; *) exit "$status" ;; esac
---
apiVersion: batch/v1
kind: Job
metadata: {name: toolfault-gate, labels: {step: gate}}
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsUser: 1000, runAsGroup: 1000, fsGroup: 1000}
      volumes:
        - {name: results, persistentVolumeClaim: {claimName: toolfault-results}}
      containers:
        - name: toolfault
          image: registry.example/agent-under-test:1
          volumeMounts:
            - {name: results, mountPath: /results}
          command: [sh, -ec]
          args:
            - toolfault gate /results/shard-* --junit /results/junit.xml
