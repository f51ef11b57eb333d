import gc
import os
import signal
from typing import TYPE_CHECKING, Annotated

import typer

from wakelog.cli.options import DEFAULT_DATA, Archive, Data, Db

if TYPE_CHECKING:
    from wakelog.storage.settings import Settings

app = typer.Typer()


@app.command()
def serve(
    data: Data = DEFAULT_DATA,
    db: Db = None,
    archive: Archive = None,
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
) -> None:
    """Run the server. With no company yet, it prints a set-up link."""
    import logging

    import uvloop

    from wakelog.storage.settings import Settings

    # Whatever the server writes is private to its user.
    os.umask(0o077)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s %(message)s")
    networks = tuple(network.strip() for network in webhook_allow.split(",") if network.strip())
    settings = Settings(data, db, archive, public_url and public_url.rstrip("/"), export_interval, networks)
    # Starting makes many objects and frees few.
    gc.disable()
    uvloop.run(_serve(settings, host, port))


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
