# A load test of your own system. Check it with `stampede run --dry-run`, then play it with `stampede run`.

target:
  url: http://127.0.0.1:8080 # or a list of URLs, which share the users

# New users per second. `scenario: flash-sale` in place of this takes a shape from `stampede run --list`.
traffic:
  stages:
    - { rate: 10, duration: 3s }
    - { from: 100, to: 10, duration: 10s }

client: { timeout: 2s, retries: 1, backoff: 500ms }

stock: 100

# A CSV with a header and a row for each user. Its columns are {{data.NAME}}.
# data: users.csv

# Sent once before each run. Secrets come from the environment, and never reach a run directory.
# setup:
#   - method: POST
#     path: /admin/restock
#     headers: { authorization: 'Bearer {{env.ADMIN_TOKEN}}' }
#     json: { stock: '{{stock}}' }

journeys:
  - name: buyer
    steps:
      # - name: login
      #   method: POST
      #   path: /login
      #   json: { username: '{{data.username}}', password: '{{data.password}}' }
      #   extract: { token: data.token } # later steps can use {{token}}
      - name: buy
        method: POST
        path: /orders
        headers: { x-buyer-id: 'u{{run}}-{{user}}' } # {{user}} counts arrivals, and {{run}} differs in each run
        outcomes: # an answer that matches none is an error
          won: { status: [200, 201] } # where 200 carries a code: { json: { code: 0 } }
          sold_out: { status: 409 }
        claim: { buyer: 'u{{run}}-{{user}}' } # lets the audit hold this answer against your orders

slo: { p99: 500ms, served: 99% }

# Checks your own tables for overselling, in a read-only transaction.
# audit:
#   mysql: 'mysql://reader:{{env.DB_PASSWORD}}@127.0.0.1:3306/shop'
#   orders: SELECT id AS order_id, user_id AS buyer FROM orders WHERE item_id = 1

# Sampled during the run, and charted beside the load.
# probes:
#   redis: redis://127.0.0.1:6379
#   prometheus: http://127.0.0.1:8080/actuator/prometheus

# For `stampede plan` and `stampede simulate`. These are guesses: `stampede calibrate` measures them.
system:
  app: { servers: 1, serviceTime: 50ms, maxThreads: 200 }
