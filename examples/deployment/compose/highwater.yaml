# With no rocketmq section, "highwater run" embeds a broker and keeps its messages in state-dir.
name: shop
source:
  url: jdbc:postgresql://source:5432/shop
  user: postgres
  password: ${SOURCE_PASSWORD}
  tables: [public.orders]
target:
  url: jdbc:postgresql://target:5432/replica
  user: postgres
  password: ${TARGET_PASSWORD}
http:
  host: 0.0.0.0
  port: 9400
state-dir: /var/lib/highwater/state
