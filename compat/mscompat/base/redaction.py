"""Take secrets, and the text that the user masks, out of all that is stored or shown."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any
from urllib.parse import quote, urlsplit

from msgspec import Struct
from msgspec.structs import replace

from mscompat.base.settings import Settings, expanded

MASKED, SECRET = "<masked>", "<secret>"
_SECRET_NAME = re.compile(
    r"(?i)TOKEN(?![SI])|SECRET|PASSW(OR)?D|PASSPHRASE|CREDENTIAL|(API|ACCESS|PRIVATE|ENC)_?KEY"
    r"|(^|_)(PASS|AUTH|AUTHORIZATION|COOKIE|AK|SK|PAT)($|_)|._PWD$"
)
_KEY_NAME = re.compile(r"(?i)(^|_)KEYS?($|_)")  # often no secret, so only a long value counts
_NAME_OF_A_PLACE = re.compile(r"(?i)_(FILE|PATH|DIR|SOCK)$")
# Values such as these are common in ordinary text, which hiding them would garble.
_NO_SECRET = re.compile(r"(?i).{0,3}|[\d.]{1,5}|true|false|none|null|<.*>|\[\w+\]")
_CREDENTIALS = re.compile(
    r"(?<=://)[^\s/?#'\"]{1,2000}(?=@[\w\[<])"
    r"|(?i:(?P<name>[?&][\w-]{0,40}(?:token|secret|password|signature|credential|sig|key|keyid)=))[^\s&'\"]+"
)


class Redactor:
    def __init__(self, settings: Settings | None = None, more: Iterable[str] = ()) -> None:
        """`more` are secrets that neither the settings nor our own variables hold."""
        settings = settings or Settings()
        own = (settings.env, *({**settings.env, **target.env} for target in settings.targets.values()))
        tables = [os.environ, *(expanded(each, os.environ) for each in own)]
        # Longest first, or a secret that contains another would be left half shown.
        self._secrets = sorted(
            {*more, *(s for table in tables for s in secrets_in(table))}, key=len, reverse=True
        )
        self._masks = [re.compile(pattern, re.MULTILINE) for pattern in settings.masks]

    def text(self, text: str) -> str:
        """Hide masked text and secrets. A second pass changes nothing, so stored text can be given too."""
        for mask in self._masks:
            text = MASKED.join(mask.sub(MASKED, part) for part in text.split(MASKED))
        return self.without_secrets(text)

    def without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, SECRET)
        if "://" in text:
            text = _CREDENTIALS.sub(lambda found: (found["name"] or "") + SECRET, text)
        return text

    def finds_secret(self, text: str) -> bool:
        return self.without_secrets(text) != text

    def record(self, record: Any) -> Any:
        """A result with no secret in any of its strings."""
        if type(record) is str:
            return self.without_secrets(record)
        if isinstance(record, Struct):
            fields = record.__struct_fields__
            return replace(record, **{name: self.record(getattr(record, name)) for name in fields})
        if isinstance(record, dict):
            return {self.record(key): self.record(item) for key, item in record.items()}
        return list(map(self.record, record)) if isinstance(record, list) else record


def secrets_in(variables: Mapping[str, str]) -> Iterator[str]:
    for name, value in variables.items():
        is_named = _SECRET_NAME.search(name) or (_KEY_NAME.search(name) and len(value) >= 8)
        if is_named and not _NAME_OF_A_PLACE.search(name):
            yield from _spellings(value.strip())
        elif "://" in value and "@" in value:
            try:
                yield from _spellings(urlsplit(value).password or "")
            except ValueError:
                continue


def _spellings(secret: str) -> Iterable[str]:
    """The ways in which a secret can appear: plain, in a `repr`, in JSON and in a URL."""
    if _NO_SECRET.fullmatch(secret):
        return ()
    escaped = secret.encode("unicode_escape").decode()
    quoted = quote(secret, safe="", errors="surrogateescape")
    return secret, repr(secret)[1:-1], escaped, escaped.replace('"', '\\"'), quoted
