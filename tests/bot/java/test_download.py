"""Fetching the game from package indexes of our own, and finding a JDK and a user's build."""

import base64
import hashlib
import io
import os
import select
import shutil
import socket
import ssl
import subprocess
import sys
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from bot.files import cached_folder
from bot.java import download, installation
from bot.java.installation import ARCHIVE, PROJECT, RELEASE, find_installation
from bot.java.launcher import host_class_path, java_tool
from engine.errors import InputError, UserError
from tests.disk import files_limited_to
from tests.java import needs_java


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MICRORTS_BOT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def archive(tmp_path, monkeypatch):
    """The one file of an index in a folder, which is all that pip is set to use."""
    project = tmp_path / "simple" / PROJECT
    project.mkdir(parents=True)
    (project / "index.html").write_text(f'<a href="../../{ARCHIVE}#sha256=0">file</a>')
    path = tmp_path / ARCHIVE
    with tarfile.open(path, "w:gz") as tar:
        for name in ("gym_microrts/microrts/microrts.jar", "setup.py"):
            member = tarfile.TarInfo(f"{RELEASE}/{name}")
            member.size = 3
            tar.addfile(member, io.BytesIO(b"jar"))
    monkeypatch.setattr(installation, "SHA256", hashlib.sha256(path.read_bytes()).hexdigest())
    monkeypatch.setattr(download, "find_spec", lambda name: None)  # Asking pip is slow.
    for name in list(os.environ):
        if name.startswith("PIP_") or name.upper().endswith(("_PROXY", "_CA_BUNDLE")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("PIP_INDEX_URL", project.parent.as_uri())
    return path


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """Self-signed, with its key."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    pem = tmp_path_factory.mktemp("tls") / "loopback.pem"
    command = "openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1"
    names = "-subj /CN=loopback -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", pem.with_suffix(".key"), "-out", pem]
    subprocess.run([*command.split(), *names.split(), *files], check=True, capture_output=True)
    pem.write_text(pem.read_text() + pem.with_suffix(".key").read_text())
    return pem


class Handler(SimpleHTTPRequestHandler):
    """Serves files, also when asked as a proxy, and tunnels to loopback."""

    def __init__(self, request, address, server):
        super().__init__(request, address, server, directory=server.folder)

    def do_GET(self):
        self.path = urlsplit(self.path).path
        login = self.server.login
        if login and self.headers["Authorization"] != f"Basic {base64.b64encode(login).decode()}":
            self.send_error(401)
        else:
            super().do_GET()

    def do_CONNECT(self):
        with socket.create_connection(("127.0.0.1", self.path.rpartition(":")[2])) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def log_request(self, *_):
        self.server.requests.append(self.path)


@pytest.fixture
def serve(archive):
    def start(login=None, pem=None, asks_for_certificate=False):
        server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        server.folder, server.login, server.requests = archive.parent, login, []
        server.host = f"127.0.0.1:{server.server_port}"
        if pem:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=pem)
            context.load_cert_chain(pem)
            context.verify_mode = ssl.CERT_REQUIRED if asks_for_certificate else ssl.CERT_NONE
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        stack.callback(server.shutdown)
        return server

    with ExitStack() as stack:
        yield start


@pytest.fixture
def fetches(archive, monkeypatch):
    def fetch(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))
        return (downloaded_game() / "microrts.jar").read_bytes() == b"jar"

    return fetch


def downloaded_game():
    return find_installation(None).root


def test_the_game_is_fetched_once_and_only_it_is_unpacked(archive):
    folder = downloaded_game()
    archive.unlink()
    assert downloaded_game() == folder
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == {"microrts.jar": b"jar"}


def test_an_extra_index_is_tried_after_those_that_fail(serve, fetches):
    empty, without_tls, extra = serve(), serve(), serve()
    extras = f"https://{without_tls.host}/simple http://{extra.host}/simple"
    assert fetches(PIP_INDEX_URL=f"http://{empty.host}/absent", PIP_EXTRA_INDEX_URL=extras)
    assert (len(empty.requests), len(extra.requests)) == (1, 2)


@pytest.mark.parametrize(("typed", "sent"), [("me:p%40ss", b"me:p@ss"), ("token", b"token:")])
def test_a_login_in_the_url_is_sent(serve, fetches, typed, sent):
    assert fetches(PIP_INDEX_URL=f"http://{typed}@{serve(sent).host}/simple")


def test_a_login_in_netrc_is_sent(serve, fetches, tmp_path):
    with pytest.raises(UserError, match="401 Unauthorized"):
        fetches(PIP_INDEX_URL=f"http://{serve(b'me:secret').host}/simple")
    (tmp_path / "netrc").write_text("machine 127.0.0.1 login me password secret")
    assert fetches()


@pytest.mark.parametrize("login", ["me:secret", "secret", "me:secret/secret", "me:secret@secret"])
@pytest.mark.parametrize("variable", ["PIP_INDEX_URL", "PIP_FIND_LINKS", "PIP_PROXY"])
def test_a_login_is_never_shown(serve, fetches, capfd, caplog, login, variable):
    caplog.set_level("DEBUG")
    host = serve(b"someone:else").host
    with pytest.raises(UserError, match=host) as failure:
        fetches(**{"PIP_INDEX_URL": f"http://{host}/", variable: f"http://{login}@{host}/"})
    assert "secret" not in "".join([str(failure.value), caplog.text, *capfd.readouterr()])


@pytest.mark.parametrize("variable", ["PIP_CERT", "REQUESTS_CA_BUNDLE", "PIP_TRUSTED_HOST"])
def test_a_private_certificate_needs_a_bundle_or_trust(serve, fetches, certificate, variable):
    index = f"https://{serve(pem=certificate).host}/simple"
    with pytest.raises(UserError, match="certificate"):
        fetches(PIP_INDEX_URL=index, PIP_TRUSTED_HOST="127.0.0.1:1")
    assert fetches(**{variable: "127.0.0.1" if "HOST" in variable else certificate})


def test_a_client_certificate_is_shown(serve, fetches, certificate, tmp_path):
    index = f"https://{serve(pem=certificate, asks_for_certificate=True).host}/simple"
    with pytest.raises(UserError, match="cannot fetch"):
        fetches(PIP_INDEX_URL=index, PIP_CERT=certificate)
    with pytest.raises(UserError, match=r"absent\.pem does not exist"):
        fetches(PIP_CLIENT_CERT=tmp_path / "absent.pem")
    assert fetches(PIP_CLIENT_CERT=certificate)


@pytest.mark.parametrize("variable", ["PIP_PROXY", "http_proxy"])
def test_a_proxy_is_used(serve, fetches, variable):
    index, proxy = serve(), serve()
    assert fetches(PIP_INDEX_URL=f"http://{index.host}/simple", **{variable: proxy.host})
    assert (len(index.requests), len(proxy.requests)) == (0, 2)


@pytest.mark.parametrize(("no_proxy", "tunnels"), [("", 2), ("127.0.0.1", 0)])
def test_a_trusted_host_follows_the_proxy_settings(serve, fetches, certificate, no_proxy, tunnels):
    host, proxy = serve(pem=certificate).host, serve()
    proxies = {"https_proxy": f"http://{proxy.host}", "no_proxy": no_proxy}
    assert fetches(PIP_INDEX_URL=f"https://{host}/simple", PIP_TRUSTED_HOST=host, **proxies)
    assert proxy.requests == [host] * tunnels


@pytest.mark.parametrize("links", ["{folder}", "{folder}/" + ARCHIVE, "http://{host}/"])
def test_without_an_index_only_find_links_counts(serve, fetches, tmp_path, links):
    index = serve()
    with pytest.raises(UserError, match="no-index"):
        fetches(PIP_INDEX_URL=f"http://{index.host}/simple", PIP_NO_INDEX="true")
    assert fetches(PIP_FIND_LINKS=links.format(folder=tmp_path, host=serve().host))
    assert not index.requests


def test_pips_files_are_read_and_variables_override_them(fetches, tmp_path, monkeypatch):
    monkeypatch.setattr(download, "find_spec", lambda name: True)
    settings = tmp_path / "pip.conf"
    settings.write_text("no section")
    with pytest.raises(UserError, match="pip cannot read its settings"):
        fetches(PIP_CONFIG_FILE=settings)
    settings.write_text(
        f"[global]\nquiet = 1\n[download]\nno-index = yes\nfind-links =\n  absent\n  {tmp_path}\n"
    )
    with pytest.raises(UserError, match="elsewhere: it does not list the file"):
        fetches(PIP_FIND_LINKS=tmp_path / "elsewhere")
    assert fetches(PIP_FIND_LINKS="")


def test_only_a_download_imports_unearth():
    script = "import sys, bot.cli.main, bot.java.launcher; sys.exit('unearth' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_file_with_another_hash_is_refused_and_not_kept(archive, cache):
    archive.write_bytes(archive.read_bytes() + b"\0")
    with pytest.raises(UserError, match=r"SHA-256.*--microrts"):
        downloaded_game()
    assert not (cache / "java" / RELEASE).exists()


def test_a_download_that_cannot_be_written_is_not_kept(archive):
    with files_limited_to(2), pytest.raises(UserError, match="cannot write"):
        downloaded_game()
    assert (downloaded_game() / "microrts.jar").read_bytes() == b"jar"


@needs_java
def test_a_launcher_that_cannot_be_written_is_not_kept(java_game, cache, tmp_path):
    shutil.copy(java_game.class_path[0], tmp_path)
    build = find_installation(tmp_path)
    with files_limited_to(2000), pytest.raises(UserError, match="room in the cache"):
        host_class_path(build)
    assert not list(cache.rglob("*.class"))


def test_a_folder_whose_filling_was_killed_is_filled_again(cache):
    script = (
        "import os; from bot.files import cached_folder; "
        "cached_folder('shared', lambda folder: [(folder / 'half').touch(), os._exit(9)])"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    folder = cached_folder("shared", lambda folder: (folder / "whole").touch())
    assert list(folder.iterdir()) == [folder / "whole"]
    assert not list(cache.rglob("half"))


def test_a_cached_folder_is_filled_once_however_many_ask():
    fills = []
    with ThreadPoolExecutor(4) as pool:
        folders = set(pool.map(lambda _: cached_folder("shared", fills.append), range(8)))
    assert len(fills) == len(folders) == 1


def test_without_a_jdk_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.delenv("JAVA_HOME", raising=False)
    with pytest.raises(UserError, match=r"needs a JDK.*apt install"):
        java_tool("javac")


def test_a_users_build_is_its_classes_and_libraries_without_the_bots(tmp_path):
    with pytest.raises(InputError, match="holds no built microRTS"):
        find_installation(tmp_path)
    for name in ("bin/rts/GameState.class", "lib/jdom.jar", "lib/bots/Coac.jar"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert find_installation(tmp_path).class_path == (tmp_path / "bin", tmp_path / "lib/jdom.jar")
