"""Downloads, and the `paper` run's way to its check-ins, against a server on loopback."""

import gzip
import hashlib
import os
import pickle
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import yaml

from benchmarks.big_file import write_big_file
from unmask.data import transfer as module
from unmask.data.city import City, Download
from unmask.data.download import fetch, still_missing
from unmask.data.uci import DOWNLOADS
from unmask.errors import UnmaskError

ROOT = Path(__file__).parents[2]
NAME = "checkins.txt.gz"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        fault = self.server.faults.pop(0) if self.server.faults else self.path.removeprefix("/")
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if self.server.ranges else 0
        self.server.starts.append(start)
        body = gzip.compress(self.server.body) if fault == "packed" else self.server.body[start:]
        self.send_response({"missing": 404, "busy": 503}.get(fault, 206 if start else 200))
        self.send_header("Content-Length", str(len(body)))
        if fault in ("packed", "labelled-as-packed"):
            self.send_header("Content-Encoding", "gzip")
        self.end_headers()
        half = body[: len(body) // 2]
        self.wfile.write({"cut-off": half, "stall": half, "corrupt": body[::-1]}.get(fault, body))
        if fault == "stall":
            self.rfile.read()  # Until the client gives up.

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.requests = b"some check-ins" * 30_000, 0
        server.faults, server.starts, server.ranges = [], [], True
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UNMASK_DATA", str(tmp_path / "store"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(module, "PAUSES", (0,) * len(module.PAUSES))
    (tmp_path / "store").mkdir()
    return tmp_path / "store"


def offered(server, path="/whole", port=None):
    url = f"http://127.0.0.1:{port or server.server_port}{path}"
    return Download(file=NAME, url=url, sha256=hashlib.sha256(server.body).hexdigest())


def test_a_file_is_downloaded_once_with_progress(server, store, capsys):
    assert fetch(offered(server)) == fetch(offered(server)) == store / NAME
    assert server.requests == 1
    assert [path.read_bytes() for path in store.iterdir()] == [server.body]
    assert "100%" in capsys.readouterr().err


def test_without_unmask_data_the_file_goes_to_the_project(server, monkeypatch):
    monkeypatch.delenv("UNMASK_DATA")
    assert fetch(offered(server)) == Path("data/downloads", NAME).resolve()


@pytest.mark.parametrize(
    ("path", "cause"), [("/cut-off", "cut off"), ("/corrupt", "SHA-256"), ("/missing", "404")]
)
def test_a_failed_download_leaves_nothing(server, store, path, cause):
    with pytest.raises(UnmaskError, match=cause):
        fetch(offered(server, path))
    assert not list(store.iterdir())


@pytest.mark.parametrize("ranges", [True, False])
def test_a_download_outlasts_a_stall_a_drop_and_a_busy_server(server, monkeypatch, ranges):
    monkeypatch.setattr(module, "TIMEOUT", (5, 1))
    server.faults, server.ranges = ["stall", "cut-off", "busy"], ranges
    assert fetch(offered(server)).read_bytes() == server.body
    assert server.requests == 4
    assert (server.starts[-1] > 0) == ranges


@pytest.mark.parametrize("path", ["/missing", "/corrupt", "/busy", "/cut-off"])
def test_a_mirror_stands_in(server, path):
    download = offered(server, path).but(mirrors=[offered(server).url])
    assert fetch(download).read_bytes() == server.body
    assert server.requests == 2


@pytest.mark.parametrize("path", ["/packed", "/labelled-as-packed"])
@pytest.mark.parametrize("gz_file", [False, True])
def test_content_encoding_gzip_gives_the_published_bytes(server, path, gz_file):
    if gz_file:
        server.body = gzip.compress(server.body)
    assert fetch(offered(server, path)).read_bytes() == server.body


@pytest.mark.parametrize("silent", [False, True])
def test_without_a_network_the_error_says_what_to_do(server, store, monkeypatch, silent):
    monkeypatch.setattr(module, "TIMEOUT", (0.2, 0.2))
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        if silent:
            dead.listen()
        with pytest.raises(UnmaskError, match="no network") as error:
            fetch(offered(server, port=dead.getsockname()[1]))
    assert all(part in str(error.value) for part in (NAME, str(store), "make demo"))


def test_a_file_with_the_wrong_checksum_is_kept(server, store, caplog):
    (store / NAME).write_text("mine")
    elsewhere = fetch(offered(server))
    assert elsewhere.read_bytes() == server.body
    assert "wrong checksum" in caplog.text

    elsewhere.write_text("mine too")
    with pytest.raises(UnmaskError, match="nowhere to keep"):
        fetch(offered(server))
    assert ((store / NAME).read_text(), elsewhere.read_text()) == ("mine", "mine too")


def test_an_unwritable_folder_sends_the_download_elsewhere(server, store, monkeypatch):
    # Permissions do not bind root, but nobody can make a folder below a file.
    (store / "file").touch()
    monkeypatch.setenv("UNMASK_DATA", str(store / "file" / "folder"))
    assert fetch(offered(server)) == Path("data/downloads", NAME).resolve()


@pytest.mark.parametrize(
    ("city", "fault"),
    [
        ({}, "exactly one"),
        ({"file": "a.csv", "simulate": {"users": 5}}, "exactly one"),
        ({"simulate": {"users": 5}, "read": {"user": "id"}}, "no effect"),
        ({"file": "a.csv", "read": {"encoding": "klingon"}}, "read.encoding"),
        ({"download": {"file": "../a", "url": "http://127.0.0.1", "sha256": "0" * 64}}, "file"),
    ],
)
def test_a_city_has_one_valid_source(box, city, fault):
    with pytest.raises(UnmaskError, match=fault):
        City.checked({"name": "Here", "box": box, **city})


def cut_checkins(source, *flags):
    """Run the `paper` config, with another source, as far as its check-ins."""
    config = yaml.safe_load((ROOT / "config/paper.yaml").read_text())
    config["city"] |= {"download": None, **source}
    Path("config.yaml").write_text(yaml.safe_dump(config))
    target = Path("data/derived/paper/checkins.pickle")
    command = [sys.executable, "-m", "snakemake", target, "-c1", "-s", ROOT / "Snakefile", *flags]
    subprocess.run([*command, "--configfile", "config.yaml"], check=True)
    return pickle.loads(target.read_bytes())


def test_the_paper_run_downloads_and_never_deletes(server, store):
    kinds = write_big_file(Path("made.gz"), 20_000)
    server.body = Path("made.gz").read_bytes()
    source = {"download": offered(server).model_dump(mode="json")}

    assert len(cut_checkins(source).rows) == kinds["inside"]
    assert "without duplicates" in Path("results/paper/logs/checkins.log").read_text()
    written = (store / NAME).stat().st_mtime_ns
    cut_checkins(source, "--forceall")
    assert (server.requests, (store / NAME).stat().st_mtime_ns) == (1, written)


def test_a_failed_run_names_every_file_that_it_lacks(server, store, capfd):
    (store / DOWNLOADS["iris"].file).write_text("not the real one")
    city = offered(server, "/missing")
    with pytest.raises(subprocess.CalledProcessError):
        cut_checkins({"download": city.model_dump(mode="json")})
    listing = capfd.readouterr().err.partition("still lacks")[2]
    assert all(f"{each.file}  {each.url}\n" in listing for each in (city, *DOWNLOADS.values()))
    assert str(store) in listing


def test_files_that_are_there_are_not_listed(server):
    there = offered(server)
    fetch(there)
    assert still_missing([there]) == ""
    listing = still_missing([there, there.but(file="other.gz")])
    assert ("other.gz" in listing, NAME in listing) == (True, False)


def test_another_failure_lists_no_downloads(capfd):
    Path("mine.csv").touch()
    with pytest.raises(subprocess.CalledProcessError):
        cut_checkins({"file": "mine.csv"})
    output = capfd.readouterr().err
    assert "The file is empty" in output
    assert "still lacks" not in output


def test_a_changed_own_file_is_read_again_even_if_it_is_older():
    header, row = "who,time,lat,lon\n", "7,2020-01-01 10:00,40.5,-74\n"
    Path("mine.csv").write_text(header + row)
    source = {"file": "mine.csv", "read": {"user": "who"}}
    assert list(cut_checkins(source).rows["user"]) == [7]

    Path("older.csv").write_text(header + row.replace("7,", "8,"))
    os.utime("older.csv", (0, 0))
    shutil.move("older.csv", "mine.csv")
    assert list(cut_checkins(source).rows["user"]) == [8]


def test_an_own_file_may_have_braces_in_its_name_and_stays_private():
    Path("mine {2024}.csv").write_text("user,time,lat,lon\n7,2020-01-01 10:00,40.5,-74\n")
    assert list(cut_checkins({"file": "mine {2024}.csv"}).rows["user"]) == [7]
    assert Path("data/derived/paper/checkins.pickle").stat().st_mode & 0o077 == 0
