"""Files at URLs, from nginx and from a server that fails to order."""

import bz2
import errno
import gzip
import itertools
import os
import pickle
import re
import shutil
import socket
import subprocess
import threading
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import asdf
import libasdf
import numpy as np
import pytest
import servers
from distributed import Client, LocalCluster
from support import assert_same, run_python, saved, typed

DATA = np.random.default_rng(0).integers(1 << 20, size=(1500, 1000)).astype("i4")
TREE = {"before": DATA[:300] + 1, "data": DATA, "after": DATA[:300] + 2, "name": "M31"}
TILE = np.s_[700:732, 500:532]


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path):
    servers.isolate(monkeypatch, tmp_path)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    saved(folder, TREE, "plain.asdf")
    saved(folder, TREE, "zlib.asdf", all_array_compression="zlib", compression_kwargs={"level": 1})
    chunks = {"compression_block_size": 1 << 20}
    saved(folder, TREE, "lz4.asdf", all_array_compression="lz4", compression_kwargs=chunks)
    saved(folder, TREE, "unindexed.asdf", include_block_index=False)
    (folder / "bucket/a b+c").mkdir(parents=True)
    saved(folder / "bucket/a b+c", TREE, "exploded.asdf", all_array_storage="external")
    shutil.copy(folder / "plain.asdf", folder / "bucket")
    (folder / "empty.asdf").touch()
    return folder


@pytest.fixture
def server(folder):
    with servers.Server(folder) as server:
        yield server


@pytest.fixture
def other(folder):
    with servers.Server(folder) as server:
        yield server


@pytest.fixture
def s3(server, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", server.url)
    return server


@pytest.fixture(scope="module")
def nginx(folder, tmp_path_factory):
    with servers.nginx(folder, tmp_path_factory.mktemp("nginx")) as nginx:
        yield nginx


@pytest.fixture
def trusted(nginx, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", nginx.authority)
    return nginx


def assert_reads_right(url):
    with libasdf.open(url) as file:
        assert file["name"] == "M31"
        assert_same(file["data"][TILE], DATA[TILE])
        assert_same(file["data"][::-7, 3], DATA[::-7, 3])
        for name in "after", "data", "before":
            assert_same(file[name][...], TREE[name])


def first(count, fault):
    """`fault`, for the first `count` requests only."""
    numbers = itertools.count()
    return lambda handler: next(numbers) < count and fault(handler)


def hang_up(handler):
    handler.close_connection = True
    return True


def asdf_program(*arguments):
    program = Path(os.environ["ASDF_PREFIX"]) / "bin/asdf"
    return subprocess.run([program, *arguments], capture_output=True, check=False)


@pytest.mark.parametrize("name", ["plain", "lz4", "zlib", "unindexed"])
def test_nginx_with_and_without_tls_and_ranges(trusted, name):
    for base in trusted.http, trusted.https, f"{trusted.https}/whole":
        assert_reads_right(f"{base}/{name}.asdf")


def test_a_certificate_must_be_trusted_and_for_the_host(nginx, monkeypatch):
    with pytest.raises(OSError, match="certificate is not from an authority that this system"):
        libasdf.open(f"{nginx.https}/plain.asdf")
    monkeypatch.setenv("SSL_CERT_FILE", nginx.authority)
    with pytest.raises(OSError, match='certificate is not valid.*"localhost"'):
        libasdf.open(f"{nginx.https}/plain.asdf".replace("127.0.0.1", "localhost"))


def test_a_redirect_may_add_tls_but_not_drop_it(trusted):
    assert_reads_right(f"{trusted.http}/up/plain.asdf")
    with pytest.raises(OSError, match="from https to http"):
        libasdf.open(f"{trusted.https}/down/plain.asdf")


def test_refusals_name_the_cause_and_no_secret(trusted):
    base = trusted.https.replace("//", "//ada:p%40ss%2Fword@")
    assert_reads_right(f"{base}/private/plain.asdf")
    assert "ada" not in repr(libasdf.open(f"{base}/private/plain.asdf?ada"))
    for url, kind, cause in [
        (f"{base}/missing.asdf", FileNotFoundError, "404"),
        (f"{base}/forbidden/plain.asdf", PermissionError, "403"),
        (f"{base.replace('word', 'words')}/private/plain.asdf", PermissionError, "401"),
        (f"{base}/empty.asdf", libasdf.Error, "end of file|empty"),
        (f"{base.replace('%2F', '/')}/plain.asdf", libasdf.Error, "not a valid URL"),
    ]:
        with pytest.raises(kind, match=cause) as raised:
            libasdf.open(f"{url}?signature=hidden")
        done = asdf_program("info", f"{url}?signature=hidden")
        assert done.returncode and re.search(cause, done.stderr.decode())
        for message in str(raised.value), done.stderr.decode():
            assert trusted.https in message and "word" not in message and "hidden" not in message


@pytest.mark.parametrize(
    ("name", "requests", "size"), [("plain", 2, 200_000), ("lz4", 12, 1_300_000)]
)
def test_a_tile_fetches_little(server, name, requests, size):
    file = libasdf.open(f"{server.url}/{name}.asdf")
    assert len(server.seen) == 2 and server.fetched() < 200_000
    assert_same(file["data"][TILE], DATA[TILE])
    assert len(server.seen) <= requests and server.fetched() < size
    for _ in range(300):
        assert_same(file["data"][TILE], DATA[TILE])
    assert not server.seen


def test_a_long_read_uses_several_connections_and_the_next_file_reuses_them(server):
    array = libasdf.open(f"{server.url}/plain.asdf")["data"]
    array[0, 0]
    together = threading.Barrier(4, timeout=30)
    server.fault = first(4, lambda _: together.wait() is None)
    assert_same(array[...], DATA)
    ports = {request.port for request in server.seen}
    assert not together.broken and server.fetched() < 1.1 * DATA.nbytes
    libasdf.open(f"{server.url}/lz4.asdf")
    assert {request.port for request in server.seen} <= ports


def test_a_forked_child_makes_its_own_connections(server):
    script = f"""if True:
        import libasdf, os
        array = libasdf.open("{server.url}/plain.asdf")["data"]
        if os.fork() == 0:
            libasdf.open("{server.url}/plain.asdf?child")
            os._exit(int(array[900].sum() != {DATA[900].sum()}))
        print(os.wait()[1], array[1200].sum())
    """
    assert run_python("-c", script) == f"0 {DATA[1200].sum()}\n"
    parent, child = ({r.port for r in server.seen[n : n + 2]} for n in (0, 2))
    assert not parent & child and server.seen[-1].port in parent


FAULTS = {
    "500": lambda handler: handler.reply(500),
    "503": lambda handler: handler.reply(503, b"<Error><Code>SlowDown</Code></Error>"),
    "429": lambda handler: handler.reply(429, Retry_After="0"),
    "no answer": hang_up,
    "half a body": lambda handler: handler.serve(cut=1000),
    "silence": lambda handler: handler.server.ended.wait(),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_passing_faults_are_tried_again(server, fault, monkeypatch):
    monkeypatch.setenv("ASDF_REMOTE_TIMEOUT", "0.5" if fault == "silence" else "20")
    server.fault = first(2, FAULTS[fault])
    array = libasdf.open(f"{server.url}/plain.asdf")["data"]
    array[0, 0]
    server.fault = first(2, FAULTS[fault])
    assert_same(array[1000:1100], DATA[1000:1100])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("503", r"503.*\(SlowDown\)"), ("half a body", "dropped"), ("silence", "timed out")],
)
def test_lasting_faults_end_in_an_error_that_spoils_nothing(server, fault, cause, monkeypatch):
    monkeypatch.setenv("ASDF_REMOTE_TIMEOUT", "0.3" if fault == "silence" else "20")
    file = libasdf.open(f"{server.url}/plain.asdf")
    file["data"][0, 0]
    server.fault, server.seen = FAULTS[fault], []
    with pytest.raises(OSError, match=f"{cause}.*tried 5 times"):
        file["data"][TILE]
    assert len(server.seen) == 5
    server.fault = None
    assert_same(file["data"][TILE], DATA[TILE])


def test_a_failure_while_blocks_are_looked_for_is_not_remembered(server):
    file = libasdf.open(f"{server.url}/unindexed.asdf")
    server.fault = lambda handler: handler.reply(403)
    with pytest.raises(PermissionError):
        file["data"][TILE]
    server.fault = None
    assert_same(file["data"][TILE], DATA[TILE])


ODDITIES = {
    "no ranges": lambda handler: handler.serve(ranges=False),
    "no ranges later": lambda handler: handler.serve(ranges="If-Match" not in handler.headers),
    "no suffixes": lambda handler: handler.serve(ranges="=-" not in handler.headers["Range"]),
    "no size": lambda handler: handler.serve(Content_Range="bytes 0-9/*"),
    "no length": lambda h: h.serve(ranges=False, Content_Length=None, Connection="close"),
    "short ranges": lambda handler: handler.serve(most=100_000),
    "weak tags": lambda h: h.reply(412) if "If-Match" in h.headers else h.serve(ETag='W/"1"'),
    "no tags": lambda handler: handler.serve(ETag=None),
}


@pytest.mark.parametrize("oddity", ODDITIES)
def test_servers_that_can_do_less(server, oddity):
    server.fault = ODDITIES[oddity]
    assert_reads_right(f"{server.url}/plain.asdf")


@pytest.mark.parametrize(
    ("options", "cause"), [({"shift": 1}, "another range"), ({"Content_Encoding": "gzip"}, "gzip")]
)
def test_other_bytes_than_were_asked_for_are_refused(server, options, cause):
    file = libasdf.open(f"{server.url}/plain.asdf")
    server.fault = lambda handler: handler.serve(**options)
    with pytest.raises(OSError, match=cause):
        file["data"][TILE]


@pytest.mark.parametrize("sign", ["412", "tag", "time"])
def test_an_object_that_changes_is_an_error(tmp_path, sign):
    path = saved(tmp_path, {"data": DATA})
    with servers.Server(tmp_path) as server:
        server.fault = {
            "tag": lambda handler: handler.serve(conditions=False),
            "time": lambda handler: handler.serve(ETag=None, Last_Modified=path.stat().st_mtime),
        }.get(sign)
        array = libasdf.open(f"{server.url}/{path.name}")["data"]
        sent = pickle.dumps(array)
        assert array[0, 0] == DATA[0, 0]
        saved(tmp_path, {"data": -DATA})
        for stale in array, array, pickle.loads(sent):
            with pytest.raises(libasdf.Error, match="has changed"):
                stale[TILE]


def test_credentials_do_not_follow_a_redirect(s3, other, monkeypatch):
    s3.fault = lambda handler: handler.reply(307, Location=other.url + handler.path)
    assert_reads_right(f"{s3.url}/plain.asdf".replace("//", "//ada:word@"))
    assert len(s3.seen) == 2 and "authorization" in s3.seen[0].headers
    for name in "ACCESS_KEY_ID", "SECRET_ACCESS_KEY", "SESSION_TOKEN":
        monkeypatch.setenv(f"AWS_{name}", "hidden")
    assert_reads_right("s3://bucket/plain.asdf")
    assert "X-Amz-Security-Token=hidden" in s3.seen[-1].target
    assert not any("authorization" in r.headers or "?" in r.target for r in other.seen)


def test_an_expired_redirect_is_asked_for_again(server, other):
    ticket = "?1"
    server.fault = lambda handler: handler.reply(302, Location=other.url + handler.path + ticket)
    other.fault = lambda handler: not handler.path.endswith(ticket) and handler.reply(403)
    file = libasdf.open(f"{server.url}/plain.asdf")
    ticket = "?2"
    assert_same(file["data"][TILE], DATA[TILE])


def test_redirects_end_and_stay_with_http(server, folder):
    for place, cause in ("/again", "without end"), ((folder / "plain.asdf").as_uri(), "other than"):
        server.fault = lambda handler, place=place: handler.reply(302, Location=place)
        with pytest.raises(OSError, match=cause):
            libasdf.open(f"{server.url}/plain.asdf")


def test_proxy_variables(server, other, monkeypatch):
    monkeypatch.setenv("https_proxy", other.url)
    assert_reads_right(f"{server.url}/plain.asdf")
    assert server.fetched() and not other.seen
    monkeypatch.setenv("http_proxy", other.url)
    assert_reads_right(f"{server.url}/plain.asdf")
    assert other.seen[0].target == f"{server.url}/plain.asdf" and other.fetched()
    assert not server.seen
    monkeypatch.setenv("NO_PROXY", "example.org, 127.0.0.1")
    assert_reads_right(f"{server.url}/plain.asdf")
    assert server.fetched() and not other.seen


def test_tls_goes_through_a_proxy(trusted, other, monkeypatch):
    def relay(source, target):
        while data := source.recv(1 << 16):
            target.sendall(data)

    def connect(handler):
        tunnels.append(handler.path)
        upstream = socket.create_connection(("127.0.0.1", urlsplit(trusted.https).port))
        handler.reply(200, cut=0, Content_Length=None)
        threading.Thread(target=relay, args=(upstream, handler.connection), daemon=True).start()
        relay(handler.connection, upstream)

    tunnels = []
    monkeypatch.setattr(servers.Handler, "do_CONNECT", connect, raising=False)
    monkeypatch.setenv("HTTPS_PROXY", other.url)
    assert_reads_right(f"{trusted.https}/plain.asdf")
    assert set(tunnels) == {urlsplit(trusted.https).netloc}


def signer(request):
    """The key and the region of a request's signature."""
    scope = parse_qs(urlsplit(request.target).query).get("X-Amz-Credential")
    return scope and tuple(scope[0].split("/")[0:3:2])


def test_s3_settings_come_from_variables_and_then_files(s3, tmp_path, monkeypatch):
    def signer_with(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(f"AWS_{name}", value)
        libasdf.open("s3://bucket/plain.asdf")
        return signer(s3.seen[-1])

    assert signer_with() is None
    (tmp_path / ".aws").mkdir()
    keys = "[{0}]\r\n# mine\r\naws_access_key_id = {0}\r\nAWS_SECRET_ACCESS_KEY=a/b+c=\r\n"
    (tmp_path / ".aws/credentials").write_text(keys.format("default") + keys.format("work"))
    (tmp_path / ".aws/config").write_text("[profile work]\nregion = r-1\ns3 =\n  region = no\n")
    assert signer_with() == ("default", "us-east-1")
    assert signer_with(PROFILE="work") == ("work", "r-1")
    with pytest.raises(libasdf.Error, match="both"):
        signer_with(ACCESS_KEY_ID="set")
    assert signer_with(SECRET_ACCESS_KEY="secret", REGION="r-2") == ("set", "r-2")
    assert signer_with(NO_SIGN_REQUEST="YES") is None
    with pytest.raises(libasdf.Error, match='no profile "play"'):
        signer_with(PROFILE="play")


def test_s3_corrects_its_region_and_takes_up_renewed_keys(s3, monkeypatch):
    def check(handler):
        key, region = signer(handler.seen)
        if region != "eu-west-1":
            return handler.reply(301, x_amz_bucket_region="eu-west-1")
        refusal = f"<Error><Code>ExpiredToken</Code><Token-0>{key}</Token-0></Error>"
        return key != valid and handler.reply(400, refusal.encode())

    s3.fault, valid = check, "first-key"
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", valid)
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "secret")
    array = libasdf.open("s3://bucket/plain.asdf")["data"]
    valid = "second-key"
    with pytest.raises(OSError, match="ExpiredToken") as raised:
        array[TILE]
    assert "first-key" not in str(raised.value)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", valid)
    assert_same(array[TILE], DATA[TILE])


def test_external_blocks_come_from_the_same_folder(s3):
    assert_reads_right(f"{s3.url}/bucket/a%20b+c/exploded.asdf?x=/y/")
    assert_reads_right("s3://bucket/a b+c/exploded.asdf")


def test_a_file_cannot_send_its_reader_elsewhere(tmp_path, other, folder, monkeypatch):
    (tmp_path / "in").mkdir()
    shutil.copy(folder / "plain.asdf", tmp_path / "outside.asdf")
    monkeypatch.chdir(folder)
    host = other.url.removeprefix("http:")
    names = [f"http:{host}/plain.asdf", f"{host}/plain.asdf", host.replace("/", "\\") + "\\x"]
    names += [folder / "plain.asdf", (folder / "plain.asdf").as_uri(), "plain.asdf", ".", ""]
    names += [f"{up}outside.asdf" for up in ("../", "%2e%2e/", "..%2f", "..\\", "%252e%252e/")]
    names += ["a/../../outside.asdf", ".%09./outside.asdf", "x?y", "x%0d%0aHost: y"]
    form = "!core/ndarray-1.1.0 {{source: '{}', datatype: int32, byteorder: little, shape: [1]}}"
    typed(tmp_path / "in", "\n".join(f"a{n}: {form.format(x)}" for n, x in enumerate(names)))
    with servers.Server(tmp_path) as server:
        file = libasdf.open(f"{server.url}/in/typed.asdf")
        for number in range(len(names)):
            with pytest.raises((libasdf.Error, FileNotFoundError), match="external block"):
                file[f"a{number}"][...]
    assert not other.seen
    assert all(r.target.startswith("/in/") and "?" not in r.target for r in server.seen)


def test_asdf_open_takes_a_url_for_a_path(server):
    assert not libasdf.lib.asdf_open_file_ex(
        f"{server.url}/plain.asdf".encode(), b"r", libasdf.ffi.NULL
    )
    assert libasdf.lib.asdf_error_errno(libasdf.ffi.NULL) == errno.ENOENT and not server.seen


def test_dask_workers_open_the_url_themselves(server, tmp_path):
    with libasdf.open(f"{server.url}/lz4.asdf") as file:
        array = file["data"].to_dask(chunks=(500, 1000))
    assert len(pickle.dumps(array)) < 10_000
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster, Client(cluster):
        assert_same(array.sum(axis=0).compute(), DATA.sum(axis=0))


def test_the_program_reads_a_url_as_it_reads_a_path(server, folder, tmp_path):
    url, path = f"{server.url}/lz4.asdf", folder / "lz4.asdf"
    for words in [
        ["info", "-b", None],
        ["events", None],
        ["get", None, "name"],
        ["search", None, "name"],
        ["verify-checksums", None],
        ["diff", None, folder / "plain.asdf"],
        ["dd", "--block", "1", None, "-"],
        ["to-fits", None, "-"],
    ]:
        remote, local = (asdf_program(*(word or name for word in words)) for name in (url, path))
        assert (remote.returncode, remote.stderr) == (0, local.stderr), words
        assert remote.stdout.replace(url.encode(), bytes(path)) == local.stdout, words
    (folder / "image.fits").write_bytes(local.stdout)
    for command, name in ("from-fits", "image.fits"), ("rewrite", "bucket/a b+c/exploded.asdf"):
        done = asdf_program(command, f"{server.url}/{name}", tmp_path / "copy.asdf")
        assert done.returncode == 0, done.stderr
        with asdf.open(tmp_path / "copy.asdf") as copy:
            assert_same(copy["data"][...], DATA)


def test_the_program_writes_to_no_url(server, folder):
    url = f"{server.url}/plain.asdf?hidden"
    for words in ["set", url, "name", "M33"], ["rewrite", folder / "plain.asdf", url]:
        done = asdf_program(*words)
        assert done.returncode and b"a URL cannot be written to" in done.stderr
        assert b"hidden" not in done.stderr


def test_an_edited_file_is_saved_to_a_path_and_to_no_url(server, tmp_path):
    with libasdf.open(f"{server.url}/lz4.asdf") as file:
        file["name"] = "M33"
        for place, cause in (None, "needs a path"), (f"{server.url}/new.asdf", "cannot be written"):
            with pytest.raises(ValueError, match=cause):
                file.save(place)
        file.save(tmp_path / "copy.asdf")
    with asdf.open(tmp_path / "copy.asdf", validate_checksums=True) as copy:
        assert copy["name"] == "M33" and copy.get_array_compression(copy["data"]) == "lz4"
        assert_same(copy["data"][...], DATA)


def test_a_url_in_the_wrong_place_shows_no_secret(server, folder):
    url = server.url.replace("//", "//ada:hidden@") + "/plain.asdf?signature=hidden"
    path = folder / "plain.asdf"
    for words in [
        [url],
        ["diff", path, path, url],
        ["get", path, url],
        ["cutout", path, "out.asdf", f"--ra={url}"],
    ]:
        done = asdf_program(*words)
        assert done.returncode and b"plain.asdf" in done.stderr and b"hidden" not in done.stderr
    with pytest.raises(ValueError, match=r"plain\.asdf: a URL cannot be written to"):
        libasdf.open(path).cutout(url, 0, 0, 1)


@pytest.mark.parametrize("packer", [gzip, bz2])
def test_packed_fits_files_convert_from_a_url(server, folder, tmp_path, packer):
    image = asdf_program("to-fits", saved(tmp_path, {"data": DATA[:3, :4].copy()}), "-").stdout
    (folder / "packed").write_bytes(packer.compress(image))
    assert b"from-fits" in asdf_program("info", f"{server.url}/packed").stderr
    done = asdf_program("from-fits", f"{server.url}/packed", tmp_path / "copy.asdf")
    assert done.returncode == 0, done.stderr
    with asdf.open(tmp_path / "copy.asdf") as copy:
        assert_same(copy["data"][...], DATA[:3, :4])
