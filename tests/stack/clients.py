"""What an operator would do and see through Airflow's and Ray's REST APIs."""

import time
from urllib.parse import quote

import httpx

ENDED = ("success", "failed")


def until(what, found, seconds=900, seconds_between=4):
    """Waits for `found` to return something true. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := found()):
        assert time.monotonic() < deadline, f"still waiting for {what}"
        time.sleep(seconds_between)
    return result


class Api:
    def __init__(self, url, token):
        # A connection that is kept can be closed by the server just as it is used again.
        headers = {"Authorization": f"Bearer {token}", "Accept": "application/json", "Connection": "close"}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False)

    def call(self, method, path, body=None, **query):
        response = self.http.request(method, path, json=body, params=query)
        assert response.is_success, f"{method} {path}: {response.status_code} {response.text}"
        return response.json()


class Ray(Api):
    def jobs(self, **metadata):
        """Oldest first."""
        jobs = [job for job in self.call("GET", "/api/jobs/") if job["submission_id"]]
        chosen = [job for job in jobs if metadata.items() <= job["metadata"].items()]
        return sorted(chosen, key=lambda job: job["start_time"])


class Airflow(Api):
    def __init__(self, url, password):
        login = {"username": "admin", "password": password}
        answer = httpx.post(f"{url}/auth/token", json=login, timeout=120, trust_env=False).raise_for_status()
        super().__init__(f"{url}/api/v2", answer.json()["access_token"])

    def pause(self, dag, paused=True):
        self.call("PATCH", f"/dags/{dag}", {"is_paused": paused})

    def trigger(self, dag, **conf):
        return Run(self, self.call("POST", f"/dags/{dag}/dagRuns", {"logical_date": None, "conf": conf}))

    def runs(self, dag, **conf):
        """Oldest first."""
        listed = self.call("GET", f"/dags/{dag}/dagRuns", order_by="id", limit=100)["dag_runs"]
        return [Run(self, run) for run in listed if conf.items() <= (run["conf"] or {}).items()]

    def pause_polling(self):
        """A poll that the pause catches would stand still and go on later, so it is ended."""
        self.pause("registry_poll")
        for run in self.runs("registry_poll"):
            if run.details["state"] not in ENDED:
                self.call("PATCH", run.path, {"state": "failed"})

    def poll_once(self):
        """Lets the scheduler start a poll, and pauses polling again."""
        earlier = len(self.runs("registry_poll"))
        self.pause("registry_poll", False)
        poll = until("a poll", lambda: self.runs("registry_poll")[earlier:])[0]
        poll.ends("success")
        self.pause_polling()
        return poll


class Run:
    def __init__(self, airflow, details):
        self.call = airflow.call
        self.details = details
        self.id = details["dag_run_id"]
        self.path = f"/dags/{details['dag_id']}/dagRuns/{quote(self.id, safe='')}"

    def state(self):
        return self.call("GET", self.path)["state"]

    def ends(self, expected):
        until(f"the end of {self.id}", lambda: self.state() in ENDED)
        assert self.state() == expected, self.account()

    def tasks(self):
        return self.call("GET", f"{self.path}/taskInstances", limit=100)["task_instances"]

    def task(self, name, index=0):
        """Empty until the task has been mapped."""
        return next((t for t in self.tasks() if (t["task_id"], t["map_index"]) == (name, index)), {})

    def reaches(self, name, *states, index=0):
        def reached():
            over = self.state() in ENDED
            there = self.task(name, index).get("state") in states
            assert there or not over, f"{name} was never {states}\n{self.account()}"
            return there

        until(f"{name} of {self.id} to be {states}", reached)

    def log(self, name, index=0, attempt=None):
        attempt = attempt or self.task(name, index)["try_number"]
        lines = self.call("GET", f"{self.path}/taskInstances/{name}/logs/{attempt}", map_index=index)[
            "content"
        ]
        return "\n".join(f"{line.get('event')} {line.get('error_detail', '')}" for line in lines)

    def xcom(self, name, key, index=-1):
        return self.call("GET", f"{self.path}/taskInstances/{name}/xcomEntries/{key}", map_index=index)[
            "value"
        ]

    def mark_failed(self, name, index=0):
        self.call("PATCH", f"{self.path}/taskInstances/{name}/{index}", {"new_state": "failed"})

    def clear(self, name):
        """With what follows it, as the web page does."""
        dag = self.details["dag_id"]
        wanted = {"dag_run_id": self.id, "task_ids": [name], "include_downstream": True, "only_failed": False}
        self.call("POST", f"/dags/{dag}/clearTaskInstances", {**wanted, "dry_run": False})

    def account(self):
        lines = []
        for task in self.tasks():
            lines.append(f"{task['task_id']}[{task['map_index']}]: {task['state']}")
            if task["state"] == "failed":
                lines.append(self.log(task["task_id"], task["map_index"])[-3000:])
        return "\n".join(lines)
