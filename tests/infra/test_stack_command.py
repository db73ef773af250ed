"""What `make stack` does before, and instead of, starting. `tests/stack` has it running."""

import socket
import stat
import subprocess

import psutil
import pytest

from infra.local import credentials, mlflow_server, needs, ray_cluster, seaweedfs, services, settings, stack
from infra.local.services import Service, StackError
from tests.stack import traffic
from tests.stack.clients import until

PORTS = ("airflow", "airflow-task", "mlflow", "ray", "ray-dashboard", "s3")


def up(folder, *options):
    return stack.main(
        ["up", f"--folder={folder}", *(f"--{p}-port={services.free_port()}" for p in PORTS), *options]
    )


def waiting(name, script="sleep 600"):
    return Service(name, ["sh", "-c", script], {}, lambda: True)


def test_all_that_is_missing_is_told_at_once_and_nothing_starts(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(seaweedfs, "TOOLS", tmp_path)
    monkeypatch.setattr(needs, "_PACKAGES", ("pytest", "not-installed"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert up(tmp_path / "stack", f"--mlflow-port={port}", f"--fleet={tmp_path}/absent.yaml") == 1
    told = capsys.readouterr().err
    for advice in (
        "make tools",
        "lacks not-installed.",
        f"Port {port} is in use",
        "--mlflow-port N",
        "absent.yaml",
    ):
        assert advice in told
    assert not (tmp_path / "stack" / "pids").exists()


def test_a_failed_start_shows_the_log_and_stops_what_it_started(tmp_path, monkeypatch, capsys):
    dying = Service("seaweedfs", ["sh", "-c", "echo the disk is full"], {}, lambda: False)
    monkeypatch.setattr(needs, "missing_software", list)
    monkeypatch.setattr(seaweedfs, "service", lambda *_: dying)
    monkeypatch.setattr(mlflow_server, "service", lambda *_, **__: waiting("mlflow"))
    monkeypatch.setattr(ray_cluster, "head", lambda *_, **__: waiting("ray-head"))
    monkeypatch.setattr(
        stack.airflow_services, "prepare", lambda *_: seen.extend(services.processes(tmp_path))
    )
    seen = []
    assert up(tmp_path) == 1
    assert "the disk is full" in capsys.readouterr().err
    assert len(seen) >= 2
    assert not [process for process in seen if process.is_running() and process.status() != "zombie"]


def test_a_running_stack_refuses_other_options(tmp_path, capsys):
    settings.save(settings.Settings(), tmp_path)
    with services.running(waiting("mlflow"), tmp_path):
        assert up(tmp_path, "--gpus=7") == 1
        assert services.is_running(tmp_path, "mlflow")
    assert "make stack-down" in capsys.readouterr().err


def test_stopping_ends_the_orphans_of_a_service_that_died(tmp_path):
    services.start(waiting("crashed", "sleep 600 &"), tmp_path)
    until("the service to end", lambda: not services.is_running(tmp_path, "crashed"), seconds_between=0.05)
    (orphan,) = services.processes(tmp_path)
    assert stack.main(["down", f"--folder={tmp_path}"]) == 0
    assert not orphan.is_running() or orphan.status() == psutil.STATUS_ZOMBIE


def test_stopping_spares_a_process_that_was_given_a_recorded_id(tmp_path):
    (tmp_path / "pids").mkdir()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, start_new_session=True) as other:
        (tmp_path / "pids" / "mlflow.json").write_text(f'{{"pid": {other.pid}, "started": 1000}}')
        assert stack.main(["down", f"--folder={tmp_path}"]) == 0
        assert other.poll() is None


def test_passwords_are_generated_once_and_kept_private(tmp_path):
    file = tmp_path / "new" / "credentials.env"
    first = credentials.load(file)
    assert credentials.load(file) == first != credentials.load(tmp_path / "other.env")
    assert [stat.S_IMODE(path.stat().st_mode) for path in (file.parent, file)] == [0o700, 0o600]
    assert first.ray_token not in repr(first)


def test_a_bad_line_of_variables_is_placed_but_not_quoted(tmp_path):
    file = tmp_path / "cluster.env"
    file.write_text("# keys\nexport A='x=1'\n\nB = 2\n")
    assert credentials.read_variables(file) == {"A": "x=1", "B": "2"}
    file.write_text("A=1\nsk-pasted-alone\n")
    with pytest.raises(StackError, match=r"cluster\.env:2") as raised:
        credentials.read_variables(file)
    assert "sk-pasted" not in str(raised.value)


def test_make_tools_says_what_it_needs(tmp_path):
    make = subprocess.check_output(["sh", "-c", "command -v make"], text=True).strip()
    ran = subprocess.run(
        [make, "--file", settings.CHECKOUT / "Makefile", "tools"],
        cwd=tmp_path,
        env={"PATH": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert ran.returncode and "needs micromamba" in ran.stderr


def test_the_watch_on_traffic_tells_loopback_from_the_rest():
    """These are strace's lines, with addresses that are reserved for documentation."""
    four = '{{sa_family=AF_INET, sin_port=htons({}), sin_addr=inet_addr("{}")}}'.format
    six = '{{sa_family=AF_INET6, sin6_port=htons({}), sin6_flowinfo=htonl(0), inet_pton(AF_INET6, "{}", &a)}}'.format
    lines = [
        f"1<python> connect(4, {four(80, '192.0.2.1')}, 16 <unfinished ...>",
        f"1<python> connect(4, {six(1, '::ffff:127.0.0.1')}, 28) = 0",
        f'2<ray::IDLE> sendto(5, "x", 1, 0, {six(53, "2001:db8::1")}, 28) = 1',
        f"3<weed> bind(3, {six(8333, '::')}, 28) = 0",
        "4<weed> listen(3, 128) = 0",
        f"1<python> bind(7, {four(0, '0.0.0.0')}, 16) = 0",
        '1<python> bind(7, {sa_family=AF_UNIX, sun_path="s"}, 4) = 0',
        "1<python> listen(7, 128) = 0",
    ]
    assert {(c.call, c.host, c.is_loopback) for c in traffic.contacts(lines)} == {
        ("connect", "192.0.2.1", False),
        ("connect", "::ffff:127.0.0.1", True),
        ("sendto", "2001:db8::1", False),
        ("listen", "::", False),
    }
