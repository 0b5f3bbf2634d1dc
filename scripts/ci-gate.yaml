# The load and limits of scripts/ci-gate.sh: 400 buyers for 100 units, so that the sale sells out.
scenario: hot-write
peak: 200
duration: 2s
stock: 100
client: { timeout: 30s, retries: 5, backoff: 500ms }
slo: { p50: 2s, served: 99% }
