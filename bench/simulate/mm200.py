"""M/M/200 at 90% load in SimPy, for so many seconds. It times only its own loop, and keeps only a list of latencies."""
import json, random, sys, time
import simpy

env = simpy.Environment()
threads = simpy.Resource(env, 200)
latencies = []

def user():
    due = env.now
    with threads.request() as turn:
        yield turn
        yield env.timeout(random.expovariate(10))
    latencies.append(env.now - due)

def arrivals():
    while env.now < float(sys.argv[1]):
        yield env.timeout(random.expovariate(1800))
        env.process(user())

random.seed(1)
env.process(arrivals())
start = time.process_time()
env.run()
cpu_seconds = time.process_time() - start
print(json.dumps({"perSecond": len(latencies) / cpu_seconds, "meanMs": 1000 * sum(latencies) / len(latencies)}))
