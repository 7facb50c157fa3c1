"""The corpus through each kind of source, and S3 signatures against SeaweedFS, which checks them.

micromamba installs it under target/, unless WEED names its program.
"""

import importlib.util
import io
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import botocore.config
import botocore.session
import libasdf
import numpy as np
import pytest
from libasdf import ffi
from libasdf._inputs import input_of
from test_corpus import CORPUS, FILES, SHARED

sys.path.append(str(Path(__file__).parent.parent / "python/tests"))
import servers  # noqa: E402

KEY, SECRET = "reader", "a/made+up=secret"
SAMPLE = Path(__file__).parent.parent / "tests/data/reports/checksum_conventions.asdf"
ODD_KEY = "a b+c/é%20=&'(x)~*.asdf"
IDENTITIES = [
    {"name": "all", "credentials": [{"accessKey": KEY, "secretKey": SECRET}], "actions": ["Admin"]},
    {"name": "anonymous", "actions": ["Read:public"]},
]
PORTS = [
    f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")
]


@pytest.fixture(scope="module")
def weed():
    prefix = Path(__file__).parent.parent.resolve() / "target/seaweedfs"
    program = Path(os.environ.get("WEED", prefix / "bin/weed"))
    if not program.exists():
        options = ["--yes", "--quiet", "--override-channels", "--channel", "conda-forge"]
        subprocess.run(
            ["micromamba", "create", *options, "-p", prefix, "seaweedfs=4.18"], check=True
        )
    return program


@pytest.fixture(scope="module", autouse=True)
def isolated(weed, tmp_path_factory):
    """It comes after the installation, which needs the machine's own settings."""
    with pytest.MonkeyPatch.context() as patch:
        servers.isolate(patch, tmp_path_factory.mktemp("home"))
        yield patch


@pytest.fixture(scope="module")
def nginx(isolated, tmp_path_factory):
    with servers.nginx(CORPUS.resolve(), tmp_path_factory.mktemp("nginx")) as nginx:
        isolated.setenv("SSL_CERT_FILE", nginx.authority)
        yield nginx


@pytest.fixture(scope="module")
def store(isolated, weed, tmp_path_factory):
    """A client of a SeaweedFS that holds the corpus. It talks to nothing but loopback."""
    work, ports = tmp_path_factory.mktemp("weed"), servers.free_ports(len(PORTS))
    (work / "s3.json").write_text(json.dumps({"identities": IDENTITIES}))
    command = [weed, "server", "-s3", "-s3.config=s3.json", "-dir=.", "-master.telemetry=false"]
    command += ["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-s3.port.iceberg=0", "-master.peers=none"]
    command += ["-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"]
    command += ["-master.volumeSizeLimitMB=100", "-volume.max=50"]
    command += [f"{name}={port}" for name, port in zip(PORTS, ports, strict=True)]
    endpoint = f"http://127.0.0.1:{ports[0]}"
    isolated.setenv("AWS_ENDPOINT_URL", endpoint)
    isolated.setenv("AWS_ACCESS_KEY_ID", KEY)
    isolated.setenv("AWS_SECRET_ACCESS_KEY", SECRET)
    with servers.running(command, ports[0], work / "weed.log", cwd=work):
        config = botocore.config.Config(signature_version="s3v4", retries={"max_attempts": 8})
        client = botocore.session.Session().create_client(
            "s3", "us-east-1", endpoint_url=endpoint, config=config
        )
        for bucket in "corpus", "public":
            client.create_bucket(Bucket=bucket)
            client.put_object(Bucket=bucket, Key=ODD_KEY, Body=SAMPLE.read_bytes())
        for path in CORPUS.rglob("*.asdf"):
            key = str(path.relative_to(CORPUS))
            client.put_object(Bucket="corpus", Key=key, Body=path.read_bytes())
        yield client


def assert_all_right(opened, names=FILES):
    """Holds each file to its known answers, as check_corpus.py does for paths."""
    spec = importlib.util.spec_from_file_location("check", SHARED / "check_corpus.py")
    spec.loader.exec_module(check := importlib.util.module_from_spec(spec))
    lib, faults = check.load(libasdf._library.PATH), []
    for name in names:
        answers = json.loads((CORPUS / name).with_suffix(".expected.json").read_text())
        file = input_of(opened(name)).open()
        address = int(ffi.cast("uintptr_t", file))
        for kind, test in ("arrays", check.check_array), ("scalars", check.check_scalar):
            faults += [(name, x["path"], f) for x in answers[kind] if (f := test(lib, address, x))]
    assert len(names) > 100
    assert not faults, {str(name) for name, *_ in faults}


@pytest.mark.parametrize("route", ["http", "https", "whole"])
def test_corpus_from_nginx(nginx, route):
    base = {"http": nginx.http, "https": nginx.https, "whole": f"{nginx.https}/whole"}[route]
    assert_all_right(lambda name: f"{base}/{name}")


def test_corpus_from_s3(store):
    assert_all_right(lambda name: f"s3://corpus/{name}")


@pytest.mark.parametrize("wrap", [bytearray, io.BytesIO])
def test_corpus_from_memory_and_through_a_callback(wrap):
    # These sources have no folder for external blocks.
    external = re.compile(rb"source: \S+\.asdf")
    names = [name for name in FILES if not external.search((CORPUS / name).read_bytes())]
    assert_all_right(lambda name: wrap((CORPUS / name).read_bytes()), names)


def test_signatures_are_checked(store, monkeypatch, tmp_path):
    def keys_at(url):
        return list(libasdf.open(url))

    expected, private = keys_at(SAMPLE), f"s3://corpus/{ODD_KEY}"
    assert keys_at(private) == expected
    signed = store.generate_presigned_url("get_object", {"Bucket": "corpus", "Key": ODD_KEY})
    assert keys_at(signed) == expected
    with pytest.raises(FileNotFoundError, match="NoSuchKey"):
        keys_at("s3://corpus/missing.asdf")
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    with pytest.raises(PermissionError, match="SignatureDoesNotMatch"):
        keys_at(private)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert keys_at(f"s3://public/{ODD_KEY}") == expected
    with pytest.raises(PermissionError, match="anonymous"):
        keys_at(private)
    (tmp_path / "keys").write_text(
        f"[default]\naws_access_key_id = {KEY}\naws_secret_access_key = {SECRET}\n"
    )
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "keys"))
    assert keys_at(private) == expected


def test_a_replaced_object_is_an_error(store, tmp_path):
    def upload(value):
        libasdf.write(tmp_path / "a.asdf", {"data": np.full((1000, 1000), value, "i2")})
        store.put_object(Bucket="corpus", Key="a.asdf", Body=(tmp_path / "a.asdf").read_bytes())

    upload(1)
    array = libasdf.open("s3://corpus/a.asdf")["data"]
    assert array[300, 0] == 1
    upload(2)
    with pytest.raises(libasdf.Error, match="has changed"):
        array[600, 0]
