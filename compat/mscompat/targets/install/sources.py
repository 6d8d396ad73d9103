"""Where packages come from. uv does not read pip's configuration, so it is read here and handed on."""

import os
import shlex
import sys
from collections.abc import Iterable, Iterator
from configparser import Error, RawConfigParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

from msgspec import Struct

from mscompat.base.errors import SetupError

_LISTS = ("extra-index-url", "find-links", "trusted-host")
_AS_VARIABLES = {
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
}
_TRUE = ("1", "true", "yes", "on", "y", "t")


class PackageSources(Struct, frozen=True):
    """What to tell uv. Addresses may hold passwords, so they go in variables, which `ps` does not show."""

    variables: dict[str, str] = {}
    options: list[str] = []
    places: list[str] = []  # for messages

    def __str__(self) -> str:
        return " or ".join(self.places) or "the package index"


def package_sources(of_requirements: Iterable[tuple[str, str]] = ()) -> PackageSources:
    """As pip would choose: a requirements file outranks `PIP_` variables, which outrank pip.conf.

    uv's own variables outrank pip's configuration, as whoever sets them means them for uv.
    """
    settings = dict(_pip_settings())
    if own := os.environ.get("UV_DEFAULT_INDEX") or os.environ.get("UV_INDEX_URL"):
        settings |= {"index-url": own, "no-index": ""}
    for name, value in of_requirements:
        is_list = name in _LISTS
        settings[name] = f"{settings.get(name, '')} {value}" if is_list else "".join(_words(value))
    extra, links, hosts = (_words(settings.get(name, "")) for name in _LISTS)
    if os.path.isdir(folder := settings.get("find-links", "")):  # one folder, with a space in its name
        links = [folder]
    has_index = settings.get("no-index", "").lower() not in _TRUE
    extra, links = ([each for each in places if _may_exist(each)] for places in (extra, links))
    index = settings.get("index-url", "").strip("\"'")
    variables = {
        variable: settings[name]
        for name, wanted in _AS_VARIABLES.items()
        for variable in wanted
        if settings.get(name) and variable not in os.environ
    }
    if has_index and index:
        variables["UV_DEFAULT_INDEX"] = index
    if has_index and extra:
        variables["UV_INDEX"] = " ".join([*os.environ.get("UV_INDEX", "").split(), *extra])
        # pip looks in all of them. uv would stop at the first that has any version of a package.
        variables["UV_INDEX_STRATEGY"] = os.environ.get("UV_INDEX_STRATEGY", "unsafe-best-match")
    options = [
        *(f"--find-links={each}" for each in links),
        *(f"--allow-insecure-host={each}" for each in hosts),
    ]
    if not has_index:
        return PackageSources(
            variables, [*options, "--no-index"], links or ["no index and no folder of wheels"]
        )
    return PackageSources(variables, options, [index or "the package index", *extra, *links])


def _pip_settings() -> Iterator[tuple[str, str]]:
    """Later ones outrank earlier ones."""
    parser = RawConfigParser(strict=False, inline_comment_prefixes=["#"])
    for path in _pip_files():
        try:
            parser.read(path, "utf-8-sig")
        except (Error, UnicodeDecodeError) as error:
            reason = type(error).__name__  # its text quotes the line, which may hold a password
            raise SetupError(f"cannot read pip's configuration in {path}: {reason}") from None
    for section in filter(parser.has_section, ("global", "install")):
        yield from ((_normal(name), value.strip()) for name, value in parser.items(section))
    for name, value in os.environ.items():
        if name.startswith("PIP_") and value:
            yield _normal(name.removeprefix("PIP_")), value.strip()


def _pip_files() -> list[str]:
    chosen = os.environ.get("PIP_CONFIG_FILE", "")
    if chosen == os.devnull:
        return []
    shared = [*(os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep)]
    home = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    users = [os.path.expanduser("~/.pip/pip.conf"), os.path.join(home, "pip/pip.conf")]
    return [
        *(os.path.join(each, "pip/pip.conf") for each in shared),
        "/etc/pip.conf",
        *([] if os.path.exists(chosen) else users),
        os.path.join(sys.prefix, "pip.conf"),
        *filter(None, [chosen]),
    ]


def _normal(name: str) -> str:
    return name.lower().replace("_", "-").removeprefix("--")


def _words(value: str) -> list[str]:
    try:
        return shlex.split(value)
    except ValueError:  # a quotation mark in a password
        return value.split()


def _may_exist(place: str) -> bool:
    """pip passes over a folder that is missing, where uv would fail."""
    if place.startswith("file:"):
        return Path(unquote(urlsplit(place).path)).exists()
    return "://" in place or os.path.exists(os.path.expanduser(place))
