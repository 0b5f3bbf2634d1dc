# All that is known before anything is built: stampede plan examples/planning/first-estimate.yaml
demand:
  users: { low: 300000, likely: 500000, high: 800000 }
  within: 60s
  stock: 5000
slo: { p99: 1s }
