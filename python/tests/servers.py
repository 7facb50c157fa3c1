"""Servers on loopback for the tests of remote files: one that fails to order, and nginx."""

import os
import re
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

SETTINGS = re.compile(r"AWS_.*|.*_proxy|SSL_CERT_.*|ASDF_REMOTE_.*|S3_.*|WEED_.*", re.IGNORECASE)


def isolate(monkeypatch, home):
    """Hides the machine's proxies, authorities and AWS settings, and keeps S3 on loopback."""
    for name in list(filter(SETTINGS.fullmatch, os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    # No URL, so that a test that names no server of its own sends nothing.
    monkeypatch.setenv("AWS_ENDPOINT_URL", "unset")


def free_ports(count):
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@contextmanager
def running(command, port, log, **options):
    """Runs a server, from when it listens on `port`."""
    with log.open("w") as out:
        process = subprocess.Popen(command, stdout=out, stderr=out, **options)
    try:
        deadline = time.monotonic() + 120
        while True:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield
    finally:
        process.kill()
        process.wait()


@dataclass
class Seen:
    target: str
    headers: dict
    port: int
    size: int = 0


class Server(ThreadingHTTPServer):
    """Serves a folder. `fault(handler)` runs first, and returns true if it has answered."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.url = folder, f"http://127.0.0.1:{self.server_port}"
        self.fault, self.seen, self.ended = None, [], threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *exception):
        self.ended.set()
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""

    def fetched(self):
        """The bytes sent since the last call."""
        seen, self.seen = self.seen, []
        return sum(request.size for request in seen)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.seen = Seen(self.path, headers, self.client_address[1])
        self.server.seen.append(self.seen)
        if not (self.server.fault and self.server.fault(self)):
            self.serve()

    do_HEAD = do_GET

    def reply(self, status, body=b"", cut=None, **headers):
        """With `cut`, hangs up after that many bytes of the body."""
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.close_connection |= cut is not None
        if self.command == "GET":
            self.seen.size = len(body[:cut])
            self.wfile.write(body[:cut])
        return True

    def serve(self, ranges=True, conditions=True, most=None, shift=0, **options):
        path = self.server.folder / unquote(urlsplit(self.path).path).lstrip("/")
        if not path.is_file():
            return self.reply(404)
        data, status = memoryview(path.read_bytes()), path.stat()
        options = {"ETag": f'"{status.st_mtime_ns}"'} | options
        if conditions and self.headers.get("If-Match", options["ETag"]) != options["ETag"]:
            return self.reply(412)
        wanted = re.fullmatch(r"bytes=(\d*)-(\d*)", self.headers.get("Range", ""))
        if not (ranges and wanted):
            return self.reply(200, data, **options)
        first, last = wanted.groups()
        start = int(first) + shift if first else max(len(data) - int(last), 0)
        part = data[start : int(last) + 1 if first and last else None][:most]
        if not part:
            return self.reply(416, Content_Range=f"bytes */{len(data)}")
        place = f"bytes {start}-{start + len(part) - 1}/{len(data)}"
        return self.reply(206, part, **{"Content_Range": place} | options)

    def log_message(self, *arguments):
        pass


NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {{}}
http {{
    access_log off;
    client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp;
    uwsgi_temp_path temp; scgi_temp_path temp;
    gzip on; gzip_types *;
    server {{
        listen 127.0.0.1:{plain};
        listen 127.0.0.1:{secure} ssl;
        ssl_certificate {work}/server.pem;
        ssl_certificate_key {work}/server.key;
        root {folder};
        location /whole/ {{ alias {folder}/; max_ranges 0; }}
        location /private/ {{
            alias {folder}/; auth_basic files; auth_basic_user_file {work}/users;
        }}
        location /forbidden/ {{ deny all; }}
        location ~ ^/up(/.*) {{ return 301 https://127.0.0.1:{secure}$1; }}
        location ~ ^/down(/.*) {{ return 301 http://127.0.0.1:{plain}$1; }}
    }}
}}
"""


@dataclass
class Nginx:
    http: str
    https: str
    authority: str


@contextmanager
def nginx(folder, work):
    """Serves `folder`, with a certificate for 127.0.0.1 from an authority of its own."""

    def certify(name, *options):
        key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
        files = ["-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem"]
        command = ["openssl", "req", "-x509", *key, *files, *options]
        subprocess.run(command, cwd=work, check=True, capture_output=True)

    certify("authority")
    extensions = ["-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    certify("server", "-CA", "authority.pem", "-CAkey", "authority.key", *extensions)
    plain, secure = free_ports(2)
    (work / "users").write_text("ada:{PLAIN}p@ss/word\n")
    settings = NGINX.format(folder=folder, work=work, plain=plain, secure=secure)
    (work / "nginx.conf").write_text(settings)
    program = shutil.which("nginx") or "/usr/sbin/nginx"
    with running([program, "-p", work, "-c", "nginx.conf"], secure, work / "nginx.log"):
        urls = f"http://127.0.0.1:{plain}", f"https://127.0.0.1:{secure}"
        yield Nginx(*urls, str(work / "authority.pem"))
