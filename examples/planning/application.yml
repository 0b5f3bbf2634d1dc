spring:
  datasource:
    hikari:
      maximum-pool-size: 20
---
spring:
  config:
    activate:
      on-profile: sale
  datasource:
    hikari:
      maximum-pool-size: ${POOL_SIZE:8}
