"""Where a webhook may be sent, and how much of its address may be shown."""

import asyncio
import socket
from collections.abc import Sequence
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import TYPE_CHECKING

from wakelog.model.alerts import Format
from wakelog.model.problems import BadInput
from wakelog.model.redaction import redact_text

if TYPE_CHECKING:
    from httpx import URL

_SLACK_HOSTS = ("hooks.slack.com", "hooks.slack-gov.com")
_LOOKUP_SECONDS = 3
_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# Python takes these for public: protocol assignments, and Azure's service for its own machines.
_ALSO_PRIVATE = (ip_network("192.0.0.0/24"), ip_network("168.63.129.16/32"))


def parsed(url: str) -> "URL":
    """No refusal quotes the address, which may be a secret."""
    from httpx import URL, InvalidURL

    try:
        address = URL(url.strip())
        usable = address.scheme in ("http", "https") and address.host and 0 < (address.port or 80) < 65536
        address.raw_host.decode().encode("idna")
    except (InvalidURL, ValueError):
        usable = False
    if not usable:
        raise BadInput("url is not an http or https address, such as https://example.com/alerts.")
    if address.userinfo:
        raise BadInput("url holds a user name or password. Have the receiver check the signature instead.")
    return address


def usual_format(url: str) -> Format:
    return "slack" if parsed(url).host in _SLACK_HOSTS else "json"


def shown(url: str, format: Format) -> str:
    """Whoever has a Slack address can post to its channel, and a query string often holds a token."""
    address = parsed(url)
    origin = f"{address.scheme}://{address.netloc.decode()}"
    if "slack" in (format, usual_format(url)):
        return f"{origin}/…"
    path, asks, _ = address.raw_path.decode().partition("?")
    return redact_text(origin + path) + (asks and "?…")


def is_permitted(address: str, allowed: Sequence[str]) -> bool:
    """Public, or within one of the `allowed` networks."""
    ip = ip_address(address)
    if isinstance(ip, IPv6Address):
        translated = IPv4Address(ip.packed[-4:]) if ip in _NAT64 else None
        ip = ip.ipv4_mapped or ip.sixtofour or translated or ip
    if any(ip in ip_network(network) for network in allowed):
        return True
    if isinstance(ip, IPv6Address):
        return ip.is_global and ip in _GLOBAL_UNICAST
    return ip.is_global and not ip.is_multicast and not any(ip in network for network in _ALSO_PRIVATE)


async def permitted_addresses(url: "URL", allowed: Sequence[str]) -> list[str]:
    """Connect to these, never to the name: looked up again, it could lead somewhere else."""
    found = await asyncio.get_running_loop().getaddrinfo(url.raw_host.decode(), None, type=socket.SOCK_STREAM)
    addresses = dict.fromkeys(str(entry[4][0]) for entry in found)
    if not (permitted := [address for address in addresses if is_permitted(address, allowed)]):
        raise BadInput(
            f"{url.host} is a private address. A webhook reaches one only if the server's "
            "WAKELOG_WEBHOOK_ALLOW lists its network."
        )
    return permitted


async def refuse_private(url: str, allowed: Sequence[str]) -> None:
    """An early word for whoever sets it up. A name that is not found yet passes: each try checks again."""
    with suppress(OSError):
        async with asyncio.timeout(_LOOKUP_SECONDS):
            await permitted_addresses(parsed(url), allowed)
