# The reference service's full topology: two processes behind nginx, a Redis Cluster of three masters, a main and
# a hot database, and two order shards with a replica each. docs/setup.md has the commands.

x-redis: &redis
  image: redis:7.4.2-alpine
  environment: &redis-environment
    REDISCLI_AUTH: ${STAMPEDE_PASSWORD:?set it to a secret of letters and digits}
  command:
    - sh
    - -c
    - echo "requirepass $$REDISCLI_AUTH" | exec docker-entrypoint.sh redis-server - --save '' --cluster-enabled yes --cluster-require-full-coverage no
  healthcheck:
    test: redis-cli ping | grep -q PONG
    interval: 2s
    retries: 30

x-database: &database
  image: mariadb:10.11.11
  environment: &database-environment
    MARIADB_ROOT_PASSWORD: ${STAMPEDE_PASSWORD}
    MARIADB_REPLICATION_USER: replica
    MARIADB_REPLICATION_PASSWORD: ${STAMPEDE_PASSWORD}
  command: --max-connections=1000
  healthcheck:
    test: healthcheck.sh --connect --innodb_initialized
    interval: 2s
    retries: 90

x-healthy: &healthy
  condition: service_healthy

x-service: &service
  build: { context: ., target: service }
  init: true
  environment:
    STAMPEDE_SERVICE: >-
      { "host": "0.0.0.0", "port": 8080, "namespace": "stampede", "settings": {},
        "adminToken": "${STAMPEDE_ADMIN_TOKEN:?set it to a secret of 32 or more letters and digits}",
        "redisUrls": ["redis://:${STAMPEDE_PASSWORD}@redis-0:6379", "redis://:${STAMPEDE_PASSWORD}@redis-1:6379",
                      "redis://:${STAMPEDE_PASSWORD}@redis-2:6379"],
        "mysqlUrl": "mysql://root:${STAMPEDE_PASSWORD}@database:3306",
        "hotMysqlUrl": "mysql://root:${STAMPEDE_PASSWORD}@hot-database:3306",
        "orderMysqlUrls": ["mysql://root:${STAMPEDE_PASSWORD}@orders-0:3306",
                           "mysql://root:${STAMPEDE_PASSWORD}@orders-1:3306"],
        "replicaMysqlUrls": ["mysql://root:${STAMPEDE_PASSWORD}@replica-0:3306",
                             "mysql://root:${STAMPEDE_PASSWORD}@replica-1:3306"] }
  depends_on:
    redis-cluster: { condition: service_completed_successfully }
    database: *healthy
    hot-database: *healthy
    replica-0: *healthy
    replica-1: *healthy
  healthcheck:
    test: [CMD, node, -e, "fetch('http://127.0.0.1:8080/ready').then(({ ok }) => process.exit(ok ? 0 : 1))"]
    interval: 5s
    retries: 24

services:
  redis-0: *redis
  redis-1: *redis
  redis-2: *redis
  # Joins the three masters once, and exits.
  redis-cluster:
    image: redis:7.4.2-alpine
    environment: *redis-environment
    command:
      - sh
      - -c
      - redis-cli -h redis-0 cluster info | grep -q slots_assigned:16384 || redis-cli --cluster create redis-0:6379 redis-1:6379 redis-2:6379 --cluster-yes
    depends_on: { redis-0: *healthy, redis-1: *healthy, redis-2: *healthy }

  database: *database
  hot-database: *database
  orders-0:
    <<: *database
    command: --max-connections=1000 --server-id=10 --log-basename=orders --log-bin --sync-binlog=1
  orders-1:
    <<: *database
    command: --max-connections=1000 --server-id=11 --log-basename=orders --log-bin --sync-binlog=1
  replica-0:
    <<: *database
    command: --max-connections=1000 --server-id=20 --log-basename=replica
    environment: { <<: *database-environment, MARIADB_MASTER_HOST: orders-0 }
    depends_on: { orders-0: *healthy }
  replica-1:
    <<: *database
    command: --max-connections=1000 --server-id=21 --log-basename=replica
    environment: { <<: *database-environment, MARIADB_MASTER_HOST: orders-1 }
    depends_on: { orders-1: *healthy }

  service-0: *service
  service-1: *service

  nginx:
    image: nginx:1.28.0-alpine
    ports: ['127.0.0.1:8080:8080']
    volumes:
      - ./target/nginx.conf:/etc/nginx/nginx.conf:ro
    command:
      - sh
      - -c
      - |
        echo 'server service-0:8080 max_fails=0; server service-1:8080 max_fails=0;' >/etc/nginx/upstream.conf
        echo 'listen 8080 backlog=8192;' >/etc/nginx/listen.conf
        exec nginx -g 'daemon off;'
    depends_on: { service-0: *healthy, service-1: *healthy }
    healthcheck:
      test: wget -q -O /dev/null http://127.0.0.1:8080/health
      interval: 2s
      retries: 30

  # Sends load only when asked: docker compose run --rm k6
  k6:
    build: { context: ., target: k6 }
    profiles: [load]
    command: run /scenarios/flash-sale.js
    environment:
      STAMPEDE_URL: http://nginx:8080
      STAMPEDE_ADMIN_TOKEN: ${STAMPEDE_ADMIN_TOKEN}
      K6_NO_USAGE_REPORT: 'true'
    depends_on: { nginx: *healthy }
