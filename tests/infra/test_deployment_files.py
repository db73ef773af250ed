"""The container and Kubernetes files, as far as they can be checked without an engine or a cluster."""

import json
import os
import re
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from packaging.requirements import Requirement

from infra.local import credentials, seaweedfs
from infra.local.settings import CHECKOUT

INFRA = CHECKOUT / "infra"
DOCKERFILE = (INFRA / "Dockerfile").read_text()
EXTRAS = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
TARGETS = ("airflow", "mlflow", "ray-cpu", "ray-gpu")


def instructions(target):
    """Those of a stage, after those of the stages that it is built on."""
    for stage in re.split(r"^(?=FROM )", DOCKERFILE.replace("\\\n", " "), flags=re.MULTILINE)[1:]:
        _, base, _, name = stage.split()[:4]
        if name == target:
            return instructions(base) + [line for line in stage.splitlines() if line[:1].isupper()]
    return []


def extras(target):
    return re.search(r'"/source\[(.+?)\]"', "\n".join(instructions(target)))[1].split(",")


def values(chart):
    return yaml.safe_load((INFRA / "kubernetes" / f"{chart}-values.yaml").read_text())


@pytest.fixture(scope="module")
def compose(tmp_path_factory):
    """Runs `docker compose config` on a copy, so that it reads no file of a real stack."""
    program = shutil.which("docker-compose") or shutil.which("docker-compose", path=seaweedfs.TOOLS / "bin")
    if program is None:
        pytest.skip("docker-compose is absent; run `make tools`")
    root = tmp_path_factory.mktemp("compose")
    (root / "infra").mkdir()
    file = shutil.copy(INFRA / "compose.yaml", root / "infra")

    def config(variables):
        command = [program, "--file", file, "--profile=gpu", "config", "--format=json"]
        return subprocess.run(command, env={"HOME": str(root), **variables}, capture_output=True, text=True)

    return config


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    file = tmp_path_factory.mktemp("secrets") / "credentials.env"
    subprocess.run([sys.executable, "-m", "infra.local.credentials", file], cwd=CHECKOUT, check=True)
    return credentials.read_variables(file)


@pytest.fixture(scope="module")
def containers(compose, secrets):
    ran = compose(secrets)
    assert (ran.returncode, ran.stderr) == (0, "")
    return json.loads(ran.stdout)["services"]


def test_compose_has_no_default_for_any_password(compose, secrets):
    for absent in secrets:
        ran = compose({name: value for name, value in secrets.items() if name != absent})
        assert ran.returncode and absent in ran.stderr


def test_compose_publishes_only_on_loopback(containers):
    published = {(port["host_ip"], name) for name, c in containers.items() for port in c.get("ports", ())}
    assert published == {("127.0.0.1", name) for name in ("airflow-api-server", "mlflow", "ray-head", "s3")}


def test_compose_builds_every_target_and_asks_for_gpus_only_in_the_profile(containers):
    assert {c["build"]["target"] for c in containers.values() if "build" in c} == set(TARGETS)
    assert [c.get("profiles") for c in containers.values() if "deploy" in c] == [["gpu"]]


def test_no_command_in_compose_holds_a_secret(containers, secrets):
    commands = json.dumps([[c.get("command"), c.get("healthcheck")] for c in containers.values()])
    assert not [name for name, value in secrets.items() if value in commands]


def test_airflow_reads_composes_connections_as_the_other_containers_addresses(containers, secrets, tmp_path):
    given = containers["airflow-scheduler"]["environment"]
    script = """
from airflow.sdk import Connection
from evenhand_airflow import connections as c
import os
c.optional = lambda name: Connection.from_json(os.environ["AIRFLOW_CONN_" + name.upper()], name)
ray, s3 = c.optional(c.RAY), c.storage()
print(c.address(ray), ray.password, s3.endpoint_url, s3.secret, c.registry().url)
"""
    env = (
        os.environ
        | {k: v for k, v in given.items() if k.startswith("AIRFLOW_CONN")}
        | {"AIRFLOW_HOME": str(tmp_path)}
    )
    read = subprocess.check_output([sys.executable, "-c", script], env=env, text=True).splitlines()[-1]
    jobs = containers["ray-head"]["environment"]
    names = ("RAY_AUTH_TOKEN", "AWS_ENDPOINT_URL", "AWS_SECRET_ACCESS_KEY", "MLFLOW_TRACKING_URI")
    assert read.split() == ["http://ray-head:8265", *(jobs[name] for name in names)]
    assert given["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"].endswith(
        f"{secrets['EVENHAND_POSTGRES_PASSWORD']}@postgres/airflow"
    )


def test_seaweedfs_knows_each_of_composes_flags(containers):
    usage = subprocess.run([seaweedfs.program(), "server", "-h"], capture_output=True, text=True)
    known = set(re.findall(r"^  (-\S+)", usage.stdout + usage.stderr, re.MULTILINE))
    _, *flags = containers["s3"]["command"]
    assert {flag.partition("=")[0] for flag in flags} <= known
    assert "-master.telemetry=false" in flags


@pytest.mark.parametrize("target", TARGETS)
def test_an_image_ends_as_a_user_with_telemetry_off(target):
    users = [line.split()[1] for line in instructions(target) if line.startswith("USER")]
    assert int(users[-1]) > 0
    text = "\n".join(instructions(target))
    assert "DO_NOT_TRACK=1" in text and "AWS_EC2_METADATA_DISABLED=true" in text
    if target.startswith("ray"):
        assert "RAY_USAGE_STATS_ENABLED=0" in text and "ray_bootstrap_config.yaml" in text


def test_images_install_extras_that_exist_and_airflows_has_no_torch():
    def packages(target):
        return {Requirement(line).name for extra in extras(target) for line in EXTRAS[extra]}

    assert not packages("airflow") & {"torch", "transformers", "vllm", "ray"}
    assert {"torch", "ray", "boto3", "mlflow-skinny"} <= packages("ray-cpu") == packages("ray-gpu") - {"vllm"}


def test_all_that_the_dockerfile_copies_exists_and_is_let_into_the_build():
    copied = {
        source
        for line in DOCKERFILE.splitlines()
        if line.startswith("COPY")
        for source in line.split()[1:-1]
        if not source.startswith("--")
    }
    rules = (INFRA / "Dockerfile.dockerignore").read_text().splitlines()
    assert "*" in rules and copied == {rule[1:] for rule in rules if rule.startswith("!")}
    assert all((CHECKOUT / source).exists() for source in copied)


def test_the_versions_of_images_and_charts_agree_and_are_supported():
    for name, extra in (("AIRFLOW", "airflow"), ("RAY", "ray")):
        (pinned,) = set(re.findall(rf"^ARG {name}_VERSION=(.+)", DOCKERFILE, re.MULTILINE))
        assert pinned in Requirement(EXTRAS[extra][0]).specifier
    assert f"ARG AIRFLOW_VERSION={values('airflow')['airflowVersion']}\n" in DOCKERFILE


def test_every_ray_pod_gets_the_clusters_secret_and_runs_as_the_images_user():
    ray = values("ray")
    for group in (ray["head"], ray["worker"], *ray["additionalWorkerGroups"].values()):
        assert group["envFrom"] == [{"secretRef": {"name": "evenhand-cluster"}}]
        assert f"USER {group['podSecurityContext']['runAsUser']}" in instructions("ray-cpu")
    assert ray["additionalWorkerGroups"]["gpu"]["resources"]["limits"]["nvidia.com/gpu"] >= 1


def test_the_airflow_chart_is_left_none_of_its_default_passwords():
    airflow = values("airflow")
    assert not airflow["postgresql"]["enabled"] and not airflow["createUserJob"]["enabled"]
    assert all(airflow[key] for key in ("fernetKeySecretName", "jwtSecretName", "apiSecretKeySecretName"))
    assert yaml.safe_load(airflow["extraEnvFrom"]) == [{"secretRef": {"name": "evenhand-connections"}}]
