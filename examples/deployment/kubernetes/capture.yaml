# The agent. There is exactly one for a source. If its volume is lost, every table is copied again.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: highwater-capture
spec:
  serviceName: highwater
  replicas: 1
  # A pod that waits for a database must not keep the others from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: highwater, app.kubernetes.io/component: capture}
  template:
    metadata:
      labels: {app.kubernetes.io/name: highwater, app.kubernetes.io/component: capture}
    spec:
      automountServiceAccountToken: false
      # Highwater cuts a stop short after 60 seconds.
      terminationGracePeriodSeconds: 70
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: highwater
          image: highwater
          args: [capture, /etc/highwater/highwater.yaml]
          env:
            - name: SOURCE_PASSWORD
              valueFrom:
                secretKeyRef: {name: highwater, key: source-password}
          ports:
            - {name: http, containerPort: 9400}
          startupProbe:
            httpGet: {path: /livez, port: http}
            periodSeconds: 2
            failureThreshold: 60
          livenessProbe:
            httpGet: {path: /livez, port: http}
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: configuration, mountPath: /etc/highwater, readOnly: true}
            - {name: tmp, mountPath: /tmp}
            - {name: state, mountPath: /var/lib/highwater}
      volumes:
        - {name: configuration, configMap: {name: highwater}}
        - {name: tmp, emptyDir: {}}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
