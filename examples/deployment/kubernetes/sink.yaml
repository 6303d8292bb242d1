# The sinks share the topic's queues, 4 by default, and keep their state in the target. They are a
# StatefulSet only for the names of its pods, which are their instance ids.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: highwater-sink
spec:
  serviceName: highwater
  replicas: 2
  # A pod that waits for a database must not keep the others from starting.
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: highwater, app.kubernetes.io/component: sink}
  template:
    metadata:
      labels: {app.kubernetes.io/name: highwater, app.kubernetes.io/component: sink}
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
          args: [sink, /etc/highwater/highwater.yaml]
          env:
            - name: TARGET_PASSWORD
              valueFrom:
                secretKeyRef: {name: highwater, key: target-password}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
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
      volumes:
        - {name: configuration, configMap: {name: highwater}}
        - {name: tmp, emptyDir: {}}
