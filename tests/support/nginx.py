"""nginx on loopback with the configuration that the project ships, and a certificate of its own."""

import os
import shutil
import socket
import ssl
import subprocess
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest

from tests.support.postgres import free_port
from tests.support.site import eventually

SHIPPED = Path(__file__).parents[2] / "packaging" / "nginx.conf"

_BUFFERS = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
_SELF_SIGN = """
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=127.0.0.1
    -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certificate.pem
"""


class Proxy:
    """It can stand where a site does in `Api`."""

    def __init__(self, folder, nodes):
        self.port, self.log = free_port(), folder / "wakelog.log"
        self.url = f"https://127.0.0.1:{self.port}"
        subprocess.run(_SELF_SIGN.split(), cwd=folder, check=True, capture_output=True)
        self.trust = ssl.create_default_context(cafile=folder / "certificate.pem")
        self.http = httpx.Client(verify=self.trust, trust_env=False, timeout=30)
        shipped = (
            SHIPPED.read_text()
            .replace("server 127.0.0.1:8470;", "".join(f"server 127.0.0.1:{node.port};" for node in nodes))
            .replace("listen 443", f"listen 127.0.0.1:{self.port}")
            .replace("/etc/ssl/wakelog", str(folder))
            .replace("/var/log/nginx", str(folder))
        )
        buffers = "".join(f"{name}_temp_path {name};" for name in _BUFFERS)
        settings = "daemon off; master_process off; pid nginx.pid; events {}"
        (folder / "nginx.conf").write_text(f"{settings} http {{ access_log off; {buffers}\n{shipped} }}")

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0


@pytest.fixture
def new_proxy(tmp_path_factory):
    """Starts nginx in front of the nodes."""
    program = shutil.which("nginx", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if program is None:
        pytest.skip("nginx was not found. Install it (`apt install nginx` or `brew install nginx`).")
    with ExitStack() as running:

        def start(*nodes):
            proxy = Proxy(folder := tmp_path_factory.mktemp("nginx"), nodes)
            command = [program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]
            process = running.enter_context(subprocess.Popen(command))
            running.callback(process.terminate)
            running.callback(proxy.http.close)
            eventually(proxy.listens)
            return proxy

        yield start
