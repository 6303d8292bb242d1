global:
  scrape_interval: 15s
rule_files: [alerts.yaml]
scrape_configs:
  - job_name: highwater
    static_configs:
      - targets: ["highwater:9400"]
