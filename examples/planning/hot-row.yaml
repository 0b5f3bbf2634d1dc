# No count of servers can fix this one: stampede plan examples/planning/hot-row.yaml
traffic:
  stages:
    - { rate: 4000, duration: 20s }
stock: 5000
slo: { p99: 500ms }
system:
  app: { serviceTime: 50ms }
  mysql: { lockHoldTime: 2ms }
