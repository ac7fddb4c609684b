apiVersion: batch/v1
kind: CronJob
metadata:
  name: identity-archive
spec:
  # Nothing is archived until an overlay sets IDENTITY_ARCHIVE_URL, and this to false.
  suspend: true
  schedule: "17 2 * * *"
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 2
      template:
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          restartPolicy: Never
          securityContext:
            runAsNonRoot: true
            runAsUser: 65534
            runAsGroup: 65534
            fsGroup: 65534
            seccompProfile: {type: RuntimeDefault}
          containers:
            - name: identity
              image: pin-identity
              args: [archive, run, --older-than, 90d]
              envFrom:
                - configMapRef: {name: identity}
              resources:
                requests: {cpu: "1", memory: 256Mi}
                limits: {memory: 384Mi}
              securityContext:
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: secrets, mountPath: /secrets, readOnly: true}
          volumes:
            - name: secrets
              secret: {secretName: identity, defaultMode: 0440}
