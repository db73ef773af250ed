import http.client
import os
import socket
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from botocore.httpsession import URLLib3Session

import evenhand
from evenhand import EvenhandError, InputError
from evenhand.models.bucket_files import BucketFiles
from evenhand.storage import bucket
from evenhand.storage import s3 as requests
from evenhand.storage.store import S3Access, open_store
from infra.local import seaweedfs
from infra.local.services import StackError, free_port


@pytest.fixture(autouse=True)
def _no_aws_settings(monkeypatch, tmp_path):
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        monkeypatch.delenv(name)
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "absent"))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setattr(requests, "PAUSES", (0.01, 0.01, 0.01))


@contextmanager
def behind_faults(s3, store, faults):
    """The store through a relay, which meets each write with the next fault: a status, or a mishap."""

    class Relay(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            fault = faults.pop(0) if faults and self.command == "PUT" else None
            status, reply = fault, b""
            if fault == "ignore the condition":
                fault, status = None, 200
            elif fault in (None, "lose the reply"):
                server = http.client.HTTPConnection("127.0.0.1", s3.port)
                server.request(self.command, self.path, body, dict(self.headers))
                response = server.getresponse()
                status, reply = response.status, response.read()
                server.close()
            self.close_connection = True
            if not isinstance(fault, str):
                head = (
                    f"HTTP/1.1 {status} Relayed\r\nConnection: close\r\nContent-Length: {len(reply)}\r\n\r\n"
                )
                self.wfile.write(head.encode() + reply)

        do_GET = do_PUT = relay

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield open_store(
                store.uri, replace(s3.access, endpoint_url=f"http://127.0.0.1:{relay.server_port}")
            )
        finally:
            relay.shutdown()


@pytest.mark.parametrize("faults", [["lose the reply"], ["lose the request"], [409, 409], [503]])
def test_a_create_rides_out_a_passing_fault_and_knows_that_it_created(s3, faults):
    store, faults = s3.store(), list(faults)
    with behind_faults(s3, store, faults) as relayed:
        assert relayed.create("key", b"mine") is True
    assert (store.read("key"), faults) == (b"mine", [])


@pytest.mark.parametrize("faults", [[], ["ignore the condition"] * 3])
def test_a_server_that_ignores_conditions_is_named_once(s3, caplog, faults):
    with behind_faults(s3, s3.store(), list(faults)) as relayed:
        assert relayed.create("one", b"1") and relayed.create("two", b"2")
    assert caplog.text.count("ignores conditional writes") == bool(faults)


def test_a_retried_create_that_finds_other_bytes_has_lost(s3):
    store = s3.store()
    store.create("key", b"theirs")
    with behind_faults(s3, store, [409]) as relayed:
        assert relayed.create("key", b"mine") is False
    assert store.read("key") == b"theirs"


@pytest.mark.parametrize(
    ("status", "told"), [(503, "keeps answering 503"), (501, "conditional writes"), (507, "no room left")]
)
def test_a_lasting_fault_is_an_error_and_not_a_lost_race(s3, status, told):
    with behind_faults(s3, s3.store(), [status] * 9) as relayed, pytest.raises(EvenhandError, match=told):
        relayed.create("key", b"mine")


def test_a_listing_goes_through_every_page_and_leaves_out_folder_markers(s3, monkeypatch):
    store, keys = s3.store(), [f"t/{folder}/{name}" for folder in "abc" for name in "xyz"]
    for key in keys:
        store.create(key, b"x")
    s3.client().put_object(Bucket=s3.bucket, Key=f"{store.uri.rpartition('/')[2]}/t/empty/")
    monkeypatch.setattr(bucket, "PAGE", 2)
    assert store.keys("t") == keys


def test_a_missing_bucket_is_named_and_is_not_made(s3):
    store = open_store("s3://no-such-bucket/x", s3.access)
    for use in (store.read, store.exists, store.keys, lambda key: store.create(key, b"x")):
        with pytest.raises(InputError, match="no bucket named no-such-bucket"):
            use("key")
    assert "no-such-bucket" not in [found["Name"] for found in s3.client().list_buckets()["Buckets"]]


@pytest.mark.parametrize("wrong", [{"secret": "hush"}, {"key_id": "stranger"}])
def test_wrong_credentials_are_told_apart_from_an_absent_object(s3, wrong):
    access = replace(s3.access, **wrong)
    with pytest.raises(InputError, match="refused the credentials") as refused:
        open_store(f"s3://{s3.bucket}", access).exists("key")
    assert access.secret not in f"{refused.value} {access}"


def test_without_credentials_nothing_is_sent_anywhere(s3, monkeypatch):
    sent = []
    monkeypatch.setattr(URLLib3Session, "send", lambda _, request: sent.append(request.url))
    monkeypatch.delenv("AWS_EC2_METADATA_DISABLED")
    # Were the guard to fail, the probe would still come only here.
    monkeypatch.setenv("AWS_EC2_METADATA_SERVICE_ENDPOINT", s3.endpoint)
    evenhand.telemetry.switch_off()
    with pytest.raises(InputError, match="no credentials were found"):
        open_store(f"s3://{s3.bucket}", S3Access(s3.endpoint)).read("key")
    assert sent == []


@pytest.mark.parametrize(
    ("access", "told"),
    [(S3Access("127.0.0.1:1", "id", "secret"), "starts with http"), (S3Access(key_id="id"), "not both")],
)
def test_unusable_settings_are_bad_input(access, told):
    with pytest.raises(InputError, match=told):
        open_store("s3://bucket", access)


def test_a_server_that_is_down_is_named_without_the_password_in_its_address(monkeypatch):
    address = f"127.0.0.1:{free_port()}"
    with pytest.raises(EvenhandError, match=f"http://{address} cannot be reached"):
        open_store("s3://bucket/x", S3Access(f"http://me:hush@{address}", "id", "secret")).read("key")
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, "made-up")
    with pytest.raises(EvenhandError, match=f"http://{address}/bucket"):
        BucketFiles("s3://bucket/model", f"http://me:hush@{address}", [""])


def test_a_hung_server_is_waited_for_once_and_not_by_each_request_after(monkeypatch):
    assert requests.RETRY_SECONDS + requests.CONNECT_SECONDS + requests.READ_SECONDS < 60
    monkeypatch.setattr(requests, "READ_SECONDS", 0.2)
    monkeypatch.setattr(requests, "RETRY_SECONDS", 0.1)
    monkeypatch.setattr(requests, "SILENCE_SECONDS", 600)
    with socket.create_server(("127.0.0.1", 0)) as hung:
        store = open_store(
            "s3://bucket", S3Access(f"http://127.0.0.1:{hung.getsockname()[1]}", "id", "secret")
        )
        for _ in range(3):
            with pytest.raises(EvenhandError, match="does not answer"):
                store.read("key")
        hung.setblocking(False)
        hung.accept()[0].close()
        with pytest.raises(BlockingIOError):
            hung.accept()


def test_absent_seaweedfs_says_how_to_get_it(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(seaweedfs, "TOOLS", tmp_path)
    with pytest.raises(StackError, match=r"micromamba create .* conda-forge seaweedfs"):
        seaweedfs.service(tmp_path, 1, "id", "secret")
