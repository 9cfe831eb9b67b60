"""Fetches the publishers' files, and reads them without unpacking anything."""

import gzip
import shutil
import sys
import tarfile
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from urllib.request import urlopen


def fetch(url: str, path: Path, copy: Path | None) -> Path:
    """Fills `path` if it is missing: from `copy` if that exists, or else from `url`."""
    if path.exists():
        return path
    origin = copy.resolve().as_uri() if copy and copy.exists() else url
    print(f"  fetching {origin}", file=sys.stderr, flush=True)
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{path.name}.part")
    try:
        with urlopen(origin, timeout=60) as response, part.open("wb") as file:
            shutil.copyfileobj(response, file)
            # A connection that closes early looks like the end of the file.
            if file.tell() != int(length := response.headers.get("Content-Length", file.tell())):
                raise OSError(f"got {file.tell():,} bytes of {length}")
    except OSError as error:
        part.unlink(missing_ok=True)
        raise OSError(f"cannot fetch {origin}: {error}. Try again, or put that file at {path}") from error
    return part.rename(path)


def lines(path: Path, member: str) -> Iterator[bytes]:
    """Of the file so named in any folder of a zip or tar archive; without `member`, of a plain or gzipped file."""

    def among(names: list[str]) -> str:
        for name in names:
            if PurePosixPath(name).name == member:
                return name
        raise ValueError(f"{path} has no {member}")

    if not member:
        with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
            yield from file
    elif path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            yield from zipped.open(among(zipped.namelist()))
    else:
        with tarfile.open(path) as tar:
            yield from tar.extractfile(among(tar.getnames())) or ()


def rows(path: Path, member: str = "") -> Iterator[list[str]]:
    """The words of each line that is neither blank nor a comment."""
    for line in lines(path, member):
        if (words := line.split()) and not line.startswith(b"#"):
            yield [word.decode() for word in words]
