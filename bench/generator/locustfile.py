"""Prints requests per CPU second, with a new buyer for each request and answers parsed."""
import itertools
import time

from locust import FastHttpUser, events, task

buyers = itertools.count()
state = {"wins": 0, "cpu": 0.0}


class Buyer(FastHttpUser):
    @task
    def buy(self):
        answer = self.client.post("/orders", headers={"x-buyer-id": f"u{next(buyers)}"})
        state["wins"] += answer.json()["outcome"] == "won"


@events.test_start.add_listener
def start(**_):
    state["cpu"] = time.process_time()


@events.test_stop.add_listener
def stop(**_):
    print(state["wins"] / (time.process_time() - state["cpu"]))
