# A place for the commands that need both sides, or a stopped agent. Scale it to 1 while you need it.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: highwater-tools
spec:
  replicas: 0
  selector:
    matchLabels: {app.kubernetes.io/name: highwater-tools}
  template:
    metadata:
      labels: {app.kubernetes.io/name: highwater-tools}
    spec:
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      securityContext:
        runAsNonRoot: true
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: highwater
          image: highwater
          command: [sleep, infinity]
          env:
            - name: SOURCE_PASSWORD
              valueFrom:
                secretKeyRef: {name: highwater, key: source-password}
            - name: TARGET_PASSWORD
              valueFrom:
                secretKeyRef: {name: highwater, key: target-password}
            - name: POD_NAME
              valueFrom:
                fieldRef: {fieldPath: metadata.name}
          resources:
            requests: {cpu: 100m, memory: 1Gi}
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
        - {name: state, emptyDir: {}}
