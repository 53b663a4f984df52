"""Get a file over HTTP, from the first of its addresses that delivers it."""

import gzip
import hashlib
import logging
import shutil
import time
import zlib
from contextlib import suppress
from pathlib import Path

lazy import requests
lazy import urllib3
lazy from tqdm import tqdm

from unmask.data.city import Download

logger = logging.getLogger(__name__)

# Seconds to wait for a connection, and then for each piece of the answer.
TIMEOUT = (20, 60)
# Seconds between two rounds over the addresses.
PAUSES = (1, 2, 4, 8)
PASSING_STATUSES = (408, 429, 500, 502, 503, 504)


class TransferError(Exception):
    def __init__(self, cause: str, passing: bool = True) -> None:
        super().__init__(cause)
        self.passing = passing


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def transfer(download: Download, target: Path) -> None:
    """Leave a file with the right checksum at `target`, or raise the first address's failure."""
    failures: dict[str, TransferError] = {}
    addresses = [download.url, *download.mirrors]
    for pause in (0, *PAUSES):
        time.sleep(pause)
        for address in addresses:
            try:
                _get(address, target, download.sha256)
            except TransferError as error:
                logger.warning("%s: %s.", address, error)
                failures[address] = error
            else:
                return
        if not (addresses := [address for address in addresses if failures[address].passing]):
            break
    raise failures[download.url]


def _get(address: str, target: Path, checksum: str) -> None:
    resumed = target.exists()
    try:
        encoding = _receive(address, target)
    except requests.HTTPError as error:
        assert error.response is not None
        status = error.response.status_code
        raise TransferError(f"the server answers {status}", status in PASSING_STATUSES) from None
    except requests.exceptions.SSLError:
        raise TransferError("no secure connection could be made") from None
    except requests.RequestException:
        raise TransferError("there is no network, or the server does not answer") from None
    except urllib3.exceptions.HTTPError:
        raise TransferError("the transfer was cut off") from None
    except OSError as error:
        raise TransferError(f"it cannot be written ({error.strerror})", passing=False) from None
    # Servers send this header both for a file that they packed, and for a .gz file as it is.
    if sha256(target) != checksum and "gzip" in encoding:
        plain = target.with_name("plain")
        with suppress(OSError, EOFError, zlib.error):
            with gzip.open(target) as packed, plain.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            plain.replace(target)
    if (found := sha256(target)) != checksum:
        target.unlink()
        raise TransferError(f"its SHA-256 is {found}, not {checksum}", passing=resumed)


def _receive(address: str, target: Path) -> str:
    """Save the bytes as they are sent, going on where a transfer ended. Returns their encoding."""
    start = target.stat().st_size if target.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    with requests.get(address, headers=headers, stream=True, timeout=TIMEOUT) as response:
        response.raise_for_status()
        size = int(response.headers.get("Content-Length", 0)) or None
        with (
            target.open("ab" if response.status_code == 206 else "wb") as file,
            tqdm(total=size, unit="B", unit_scale=True) as bar,
        ):
            for piece in response.raw.stream(1 << 16, decode_content=False):
                bar.update(file.write(piece))
        return response.headers.get("Content-Encoding", "")
