# A sale on a bad day: stampede run examples/faults.yaml
scenario: flash-sale
peak: 300
stock: 600
client: { timeout: 2s, retries: 20, backoff: 500ms }
slo: { served: 99% }
faults:
  - { do: redis.kill, at: opening + 500ms, for: 2s }
  - { do: database.drop-reply, at: last-unit }
