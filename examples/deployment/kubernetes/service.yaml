apiVersion: v1
kind: Service
metadata:
  name: highwater
  labels: {app.kubernetes.io/name: highwater}
spec:
  clusterIP: None
  # A pod that is not ready is the one whose metrics matter most.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: highwater}
  ports:
    - {name: http, port: 9400, targetPort: http}
