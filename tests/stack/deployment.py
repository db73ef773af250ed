"""The stack as a user starts it, in a folder of its own and under strace."""

import os
import subprocess
import sys
from dataclasses import asdict

import httpx

from evenhand.storage.store import S3Access, open_store
from infra.local import credentials, services, wiring
from infra.local.settings import BUCKET, CHECKOUT, Settings
from tests.stack import traffic
from tests.stack.clients import Airflow, Ray

MODEL_KEY = "sk-planted-7c41e0b95d2a4f68b3c7"
NOTIFY_TOKEN = "hook-5e8d1f60a7b94c23"

_PORTS = [name for name in asdict(Settings()) if name.endswith("_port")]


class Deployment:
    def __init__(self, root, notify_url):
        self.root, self.folder = root, root / "stack"
        ports = set()
        while len(ports) < len(_PORTS):
            ports.add(services.free_port())
        self.settings = Settings(str(root / "fleet.yaml"), 2, 0, **dict(zip(_PORTS, ports, strict=True)))
        credentials.write_private(self.folder / wiring.CLUSTER, f"PLANTED_KEY={MODEL_KEY}\n")
        credentials.write_private(
            self.folder / wiring.CREDENTIALS, f"EVENHAND_NOTIFY_URL={notify_url}/{NOTIFY_TOKEN}\n"
        )
        self.traces, self.jobs_of_earlier_cluster = [], []
        self.output = ""

    def start(self):
        self.up(*(f"--{name.replace('_', '-')}={value}" for name, value in asdict(self.settings).items()))
        self.credentials = secrets = credentials.load(self.folder / wiring.CREDENTIALS)
        self.airflow = Airflow(self.settings.url("airflow"), secrets.airflow_password)
        self.ray = Ray(self.settings.url("ray_dashboard"), secrets.ray_token)
        self.access = S3Access(self.settings.url("s3"), secrets.s3_key_id, secrets.s3_secret, "us-east-1")

    def up(self, *options):
        self.traces.append(self.root / f"traffic-{len(self.traces)}.log")
        return self._run(traffic.traced(self._command("up", *options), self.traces[-1]))

    def down(self):
        return self._run(self._command("down"))

    def store(self, prefix):
        return open_store(f"s3://{BUCKET}/{prefix}", self.access)

    def read(self, uri):
        folder, _, name = uri.rpartition("/")
        return open_store(folder, self.access).read(name)

    def set_webhook(self, status):
        hooks = f"{self.settings.url('mlflow')}/api/2.0/mlflow/webhooks"
        with httpx.Client(timeout=120, trust_env=False) as http:
            (hook,) = http.get(hooks).json()["webhooks"]
            http.patch(f"{hooks}/{hook['webhook_id']}", json={"status": status}).raise_for_status()

    def _command(self, *arguments):
        return [sys.executable, "-m", "infra.local.stack", *arguments, f"--folder={self.folder}"]

    def _run(self, command):
        env = {"EVENHAND_POLL_SECONDS": "30", "EVENHAND_WEIGHTS_CACHE": str(self.root / "weights")}
        # Not a pipe: strace would hold it open for as long as the stack runs.
        with (self.root / "command.log").open("w+") as log:
            status = subprocess.call(command, cwd=CHECKOUT, env=os.environ | env, stdout=log, stderr=log)
            log.seek(0)
            self.output += (printed := log.read())
        assert status == 0, printed
        return printed
