import gc
import os
import re
import signal
from ipaddress import ip_network
from typing import TYPE_CHECKING, Annotated

import typer

from wakelog.cli.options import DEFAULT_DATA, Archive, Data, Db, SigningKey

if TYPE_CHECKING:
    from wakelog.storage.settings import Settings

_SHORTEST_TOKEN = 16

app = typer.Typer()


@app.command()
def serve(
    data: Data = DEFAULT_DATA,
    db: Db = None,
    archive: Archive = None,
    signing_key: SigningKey = None,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8470,
    public_url: Annotated[
        str | None, typer.Option(metavar="URL", help="The address that people use, if behind a proxy.")
    ] = None,
    export_interval: Annotated[
        int, typer.Option(min=0, metavar="SECONDS", help="How long a member waits between exports.")
    ] = 60,
    webhook_allow: Annotated[
        str, typer.Option(metavar="NETWORKS", help="Private networks that webhooks may reach, with commas.")
    ] = "",
    trusted_proxies: Annotated[
        str, typer.Option(metavar="NETWORKS", help="Proxies whose X-Forwarded-* headers count, with commas.")
    ] = "127.0.0.1,::1",
    metrics_token: Annotated[
        str | None,
        typer.Option(metavar="SECRET", help="Opens /metrics for every company. Prefer the variable."),
    ] = None,
    oidc_issuer: Annotated[
        str | None, typer.Option(metavar="URL", help="An OpenID Connect provider, for single sign-on.")
    ] = None,
    oidc_client_id: Annotated[str, typer.Option(metavar="ID", help="Wakelog's id at that provider.")] = "",
    oidc_client_secret: Annotated[
        str, typer.Option(metavar="SECRET", help="Its secret. Prefer the variable.")
    ] = "",
) -> None:
    """Run the server. With no company yet, it prints a set-up link."""
    import uvloop

    from wakelog.storage import logs
    from wakelog.storage.settings import Oidc, Settings

    # Whatever the server writes is private to its user.
    os.umask(0o077)
    logs.configure()
    if oidc_issuer and not (oidc_client_id and oidc_client_secret):
        raise typer.BadParameter("--oidc-issuer needs --oidc-client-id and --oidc-client-secret.")
    if metrics_token and len(metrics_token) < _SHORTEST_TOKEN:
        raise typer.BadParameter(f"--metrics-token needs at least {_SHORTEST_TOKEN} characters.")
    settings = Settings(
        data=data,
        db=db,
        archive=archive,
        signing_key=signing_key,
        public_url=_site(public_url) if public_url else None,
        metrics_token=metrics_token,
        export_interval=export_interval,
        webhook_allow=_networks(webhook_allow),
        trusted_proxies=_networks(trusted_proxies),
        oidc=Oidc(oidc_issuer, oidc_client_id, oidc_client_secret) if oidc_issuer else None,
    )
    # Starting makes many objects and frees few.
    gc.disable()
    uvloop.run(_serve(settings, host, port))


def _site(url: str) -> str:
    # Links and secure cookies go by it, and every page is served from the root.
    if not re.fullmatch(r"https?://[^/?#@\s]+/*", url, re.IGNORECASE):
        raise typer.BadParameter("--public-url takes a scheme and a host, such as https://log.example.com.")
    return url.rstrip("/").lower()


def _networks(listed: str) -> tuple[str, ...]:
    try:
        return tuple(str(ip_network(each, strict=False)) for each in listed.replace(",", " ").split())
    except ValueError as error:
        raise typer.BadParameter(f"{error}.") from None


async def _serve(settings: "Settings", host: str, port: int) -> None:
    import asyncio

    from wakelog.access import companies
    from wakelog.storage.reader import INSTALL
    from wakelog.web import server

    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    listener = server.listen(host, port)
    address = settings.public_url or server.address_of(listener)
    async with server.running(settings, listener) as store:
        gc.freeze()
        gc.set_threshold(20_000)
        gc.enable()
        typer.echo(f"Wakelog is running at {address}")
        if not await store.read(INSTALL, companies.any_exist):
            token = await store.write(INSTALL, companies.offer_setup)
            typer.echo(f"To set it up, open this link. It works once.\n\n  {address}/setup?token={token}\n")
        await stop.wait()
