# A shop on Tomcat, Redis and MySQL: stampede plan examples/planning/shop.yaml
traffic:
  stages: # new users a second, one request each
    - { rate: 10000, duration: 5s }
    - { from: 10000, to: 1000, duration: 20s }
stock: 2000
client: { connection: pooled, timeout: 2s, retries: 1, backoff: 500ms }
slo: { p99: 500ms, served: 99% }
system:
  name: the shop
  app:
    servers: 5 # for simulate; plan searches for it
    serverXml: server.xml
    spring: application.yml
    profiles: sale
    serviceTime: { low: 60ms, likely: 80ms, high: 120ms }
    cpuPerRequest: 1ms
    cores: 4
  redis: { opsPerSecond: 60000, opsPerRequest: 2, hotKeyShare: 50% }
  mysql: { lockHoldTime: 2ms, batchSize: 50, insertsPerSecond: 10000 }
planning:
  maxUtilization: 70%
  spares: 1
  prices: { currency: $, per: month, appServer: 120, redisNode: 90, database: 400 }
