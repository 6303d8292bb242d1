apiVersion: 1
providers:
  - {name: Highwater, type: file, options: {path: /etc/grafana/dashboards}}
