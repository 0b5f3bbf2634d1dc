# Every part of the reference service, as real processes: stampede serve examples/full-topology.yaml
# `stampede run` takes the same file, and plays the scenario against them.
scenario: flash-sale
service:
  topology:
    processes: 2
    nginx: true
    redisMasters: 3
    hotDatabase: true
    orderShards: 2
    replica: true
  settings:
    redisGate: { buckets: 3 }
