"""HTTP downloads, with retries and progress.

The retry loop is ours because urllib3's ends where the body begins, and pooch's also waits out a 404.
"""

import time
from pathlib import Path

import requests
from tqdm import tqdm

from subband.errors import Unavailable

PAUSES = (0.25, 0.75)  # seconds before each further attempt
TIMEOUT = (4, 30)  # seconds to connect for the first time, and of any later silence
CHUNK = 1 << 16
BUSY = {408, 429, 500, 502, 503, 504}


class NotThere(Unavailable):
    """The server answers, but not with the file."""


class Interrupted(Unavailable):
    """Another attempt may succeed."""


class Downloader:
    """Gives up quickly on a source that has never answered, and is patient with one that has."""

    def __init__(self) -> None:
        self.answered = False

    def download(self, url: str, path: Path) -> None:
        """Write the whole body to `path`, or raise Unavailable. An OSError is a failure to write."""
        for pause in PAUSES:
            try:
                return self._attempt(url, path)
            except Interrupted:
                time.sleep(pause)
        return self._attempt(url, path)

    def has_changed(self, url: str, copy: Path) -> bool:
        """By its size, and False if the server does not say."""
        try:
            response = requests.head(
                url, allow_redirects=True, timeout=TIMEOUT, headers={"Accept-Encoding": "identity"}
            )
        except requests.RequestException:
            return False
        return response.ok and response.headers.get("Content-Length") not in (None, str(copy.stat().st_size))

    def _note_answer(self, response: requests.Response, **_: object) -> None:
        """A hook, so that a redirection counts too."""
        self.answered = True

    def _attempt(self, url: str, path: Path) -> None:
        timeout = max(TIMEOUT) if self.answered else TIMEOUT
        try:
            with requests.get(url, stream=True, timeout=timeout, hooks={"response": self._note_answer}) as response:
                if response.status_code != requests.codes.ok:
                    failure = Interrupted if response.status_code in BUSY else NotThere
                    raise failure(f"{url} answered {response.status_code} {response.reason}")
                _save(response, path, url)
        except requests.exceptions.SSLError as error:
            raise (Interrupted if self.answered else Unavailable)(f"no secure connection to {url}") from error
        except requests.Timeout as error:
            raise (Interrupted if self.answered else Unavailable)(f"{url} did not answer in time") from error
        except requests.exceptions.ChunkedEncodingError as error:
            raise Interrupted(f"the connection to {url} was cut") from error
        except requests.ConnectionError as error:
            raise Interrupted(f"no connection to {url}") from error
        except requests.RequestException as error:
            raise Unavailable(f"{url} cannot be fetched ({error})") from error
        with path.open("rb") as stream:
            start = stream.read(1024).removeprefix(b"\xef\xbb\xbf").lstrip()
        # Old servers give files the wrong Content-Type, so the content decides.
        if start.startswith(b"<") or not start:
            raise NotThere(f"{url} sent {'a web page' if start else 'nothing'} in place of the file")


def _save(response: requests.Response, path: Path, title: str) -> None:
    length = response.headers.get("Content-Length", "")
    total = int(length) if length.isdecimal() else None
    with (
        path.open("wb") as stream,
        tqdm(desc=title, total=total, unit="B", unit_scale=True, delay=1, mininterval=1) as progress,
    ):
        for chunk in response.iter_content(CHUNK):
            progress.update(stream.write(chunk))
