"""Pair a server's address with the key that was given for it, and with no other.

A key belongs to the address that stands in the same place, the environment or `.env`. With none
beside it, it belongs to the provider itself.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from course_utils.errors import CourseError
from course_utils.live import addresses
from course_utils.settings import ENVIRONMENT, Source, sources

NO_KEY = "none"  # left with no key, the client libraries take the environment's
OLLAMA_PORT = 11434
OLLAMA_URL = f"http://127.0.0.1:{OLLAMA_PORT}"


@dataclass(frozen=True)
class Access:
    url: str = field(repr=False)
    key: str = field(repr=False)
    # The environment means this address too, so its other OPENAI_ variables may go along.
    ambient: bool = False
    url_setting: str = ""  # which setting to change, and where it stands
    key_setting: str = ""


@dataclass(frozen=True)
class _Provider:
    key_name: str
    url_names: tuple[str, ...]
    default_url: str
    domain: str
    complete: Callable[[str], str] = str

    def url_in(self, source: Source) -> str | None:
        names = (name for name in self.url_names if name in source.values)
        return next((self.complete(source.values[name]) for name in names), None)

    def is_for(self, source: Source, url: str) -> bool:
        """Whether a key in this source was given for that address."""
        if own := self.url_in(source):
            return addresses.is_valid(own) and addresses.origin(own) == addresses.origin(url)
        official = addresses.belongs_to(url, self.domain) and not addresses.is_self_run(url)
        return official or addresses.origin(url) == addresses.origin(self.default_url)


def openai_access() -> Access:
    names = ("OPENAI_BASE_URL", "OPENAI_API_BASE")
    access = _access(_Provider("OPENAI_API_KEY", names, addresses.OPENAI, "api.openai.com"))
    if access.key != NO_KEY or addresses.is_self_run(access.url):
        return access
    address = addresses.shown(access.url)
    for source in sources():
        if "OPENAI_API_KEY" in source.values:
            raise CourseError(
                f"OPENAI_API_KEY in {source.place} was not given for {address}, so it is not sent "
                f"there: put that service's key beside {access.url_setting}, or remove the address."
            )
    raise CourseError(
        f"{address} needs a key but OPENAI_API_KEY is not set: add {access.key_setting}."
    )


def ollama_access() -> Access:
    return _access(
        _Provider("OLLAMA_API_KEY", ("OLLAMA_HOST",), OLLAMA_URL, "ollama.com", ollama_url)
    )


def ollama_url(host: str) -> str:
    """Ollama lets a host go without its scheme, its name or its port."""
    if "://" in host:
        return host
    url = f"http://{'127.0.0.1' if host.startswith(':') else ''}{host}"
    if not addresses.is_valid(url) or (parts := urlsplit(url)).port:
        return url
    return parts._replace(netloc=f"{parts.netloc}:{OLLAMA_PORT}").geturl()


def _access(provider: _Provider) -> Access:
    places = list(sources())
    url, url_setting, place = provider.default_url, provider.url_names[0], ".env"
    for name, source in ((name, source) for name in provider.url_names for source in places):
        if name in source.values:
            url, place = provider.complete(source.values[name]), source.place
            url_setting = f"{name} in {place}"
            break
    require_address(url, url_setting)

    meant = [source for source in places if provider.is_for(source, url)]
    ambient = any(source.place == ENVIRONMENT for source in meant)
    # A file with this address and a key goes first: `load_dotenv` copies its address into the
    # environment, beside whatever other key was there.
    meant.sort(key=lambda source: source.place == ENVIRONMENT or not provider.url_in(source))
    key = NO_KEY
    if holder := next((source for source in meant if provider.key_name in source.values), None):
        key, place = holder.values[provider.key_name], holder.place
    key_setting = f"{provider.key_name} in {place}"
    require_key(key, key_setting)
    return Access(url, key, ambient, url_setting, key_setting)


def require_address(url: str, setting: str) -> None:
    if not addresses.is_valid(url):
        # The value stays out of the message, because it may hold a password.
        raise CourseError(
            f"{setting} is not an address: write it as https://HOST/PATH or http://HOST:PORT/PATH."
        )


def require_key(key: str, setting: str) -> None:
    if not (key.isascii() and key.isprintable()):
        raise CourseError(f"{setting} holds a character that no key has: paste it again.")
