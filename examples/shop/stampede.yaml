# Tests the shop in server.ts. docs/load-testing.md walks through this file.
target: { url: 'http://127.0.0.1:8080', name: The example shop }
traffic:
  arrivals: even
  stages: [{ rate: 25, duration: 4s }]
client: { timeout: 5s }
stock: 40
data: users.csv

setup:
  - name: restock
    method: POST
    path: /admin/reset
    headers: { x-admin-key: '{{env.SHOP_ADMIN_KEY}}' }
    json: { stock: '{{stock}}' }

journeys:
  - name: buyer
    steps:
      - name: login
        method: POST
        path: /api/login
        json: { username: '{{data.username}}', password: '{{data.password}}' }
        outcomes:
          ok: { json: { code: 0 } }
          bad_login: { json: { code: 401 }, served: false }
        extract: { token: data.token }
      - name: order
        think: { min: 100ms, max: 400ms }
        method: POST
        path: /api/seckill
        headers: { authorization: 'Bearer {{token}}' }
        outcomes:
          queued: { json: { code: 1 } }
        extract: { ticket: data.ticket }
        claim: { buyer: '{{data.username}}' }
      - name: result
        path: /api/result/{{ticket}}
        poll: { while: queued, every: 100ms, for: 10s }
        outcomes:
          won: { json: { code: 0 } }
          queued: { json: { code: 1 } }
          sold_out: { json: { code: 5001 } }
        claim: { buyer: '{{data.username}}', orderId: data.orderNo }

slo: { p99: 3s }

audit:
  mysql: '{{env.SHOP_MYSQL_URL}}'
  orders: >
    SELECT id AS order_id, username AS buyer, amount AS quantity, state = 'CANCELLED' AS released
    FROM example_shop.t_order WHERE goods_id = 1
  stock: SELECT initial AS stock, initial - remaining AS sold FROM example_shop.goods WHERE id = 1

probes:
  mysql: '{{env.SHOP_MYSQL_URL}}'
