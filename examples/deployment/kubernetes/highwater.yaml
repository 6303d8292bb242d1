# For both StatefulSets. Each command reads only the variables of the sections that it needs.
name: shop
source:
  url: jdbc:postgresql://shop-db:5432/shop
  user: cdc
  password: ${SOURCE_PASSWORD}
  tables: [public.orders, public.customers]
rocketmq:
  name-server: rocketmq-namesrv:9876
  # A pod keeps its name and not its address. With this, a restarted sink has its queues back at once.
  instance-id: ${POD_NAME}
target:
  url: jdbc:postgresql://replica-db:5432/replica
  user: writer
  password: ${TARGET_PASSWORD}
http:
  host: 0.0.0.0
  port: 9400
state-dir: /var/lib/highwater/state
