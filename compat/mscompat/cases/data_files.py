"""A file that a case declares: its name, where it comes from and what it must hash to."""

import re
from urllib.parse import urlsplit

from msgspec import Struct

_ALGORITHMS = {32: "md5", 64: "sha256"}  # by the number of hex digits
_HASH = re.compile(r"(?:(md5|sha-?256)(?:sum)?\s*[:=\s-]\s*)?([0-9a-f]+)")
_MAX_NAME_BYTES = 200


class DataFile(Struct, frozen=True):
    name: str
    url: str
    hash: str  # "md5:..." or "sha256:...", in lower case

    def __repr__(self) -> str:
        return f"DataFile({self.name!r}, {self.public_url!r}, {self.hash!r})"

    @property
    def algorithm(self) -> str:
        return self.hash.partition(":")[0]

    @property
    def server(self) -> str:
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}"

    @property
    def public_url(self) -> str:
        """Without the user, the password and the query, where tokens go."""
        return self.server + urlsplit(self.url).path.partition(";")[0]


def declared_files(table: object) -> tuple[DataFile, ...]:
    """Check the `data` option. ValueError says what is wrong, and never quotes a URL."""
    rule = 'write `data` as {"name.csv": (URL, HASH)}'
    if not isinstance(table, dict):
        raise ValueError(rule)
    files = []
    for name, entry in table.items():
        match name, entry:
            case str(), [str(url), str(digest)] | {"url": str(url), "hash": str(digest)} if len(entry) == 2:
                files.append(
                    DataFile(_checked_name(name), _checked_url(name, url), _plain_hash(name, digest))
                )
            case _:
                raise ValueError(rule)
    return tuple(files)


def _checked_name(name: str) -> str:
    if "://" in name:
        raise ValueError('the keys of `data` are file names, not URLs: {"name.csv": (URL, HASH)}')
    if name in ("", ".", "..") or not name.isprintable() or "/" in name or "\\" in name:
        raise ValueError(f"{name!r} in `data` must be a plain file name, with no folder")
    if len(name.encode()) > _MAX_NAME_BYTES:
        raise ValueError(f"a name in `data` may have {_MAX_NAME_BYTES} bytes at most")
    return name


def _checked_url(name: str, url: str) -> str:
    url = url.strip()
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable():
            return url
    except ValueError:
        pass
    raise ValueError(
        f"{name!r} in `data` needs an http:// or https:// URL first, with any password percent-encoded"
    )


def _plain_hash(name: str, given: str) -> str:
    found = _HASH.fullmatch(given.strip().lower())
    algorithm = _ALGORITHMS.get(len(found[2])) if found else None
    if not found or not algorithm:
        raise ValueError(f"the hash of {name!r} must be an MD5 (32 hex digits) or a SHA-256 (64)")
    if found[1] and found[1].replace("-", "") != algorithm:
        raise ValueError(f"the hash of {name!r} says {found[1]}, but has the length of {algorithm}")
    return f"{algorithm}:{found[2]}"
