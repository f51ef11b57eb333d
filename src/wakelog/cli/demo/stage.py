"""A real server in a temporary folder, with one new company."""

import os
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from wakelog.access import companies, passwords, sessions
from wakelog.cli.demo import cast
from wakelog.cli.demo.receiver import LOOPBACK
from wakelog.storage.reader import INSTALL
from wakelog.storage.settings import Settings
from wakelog.web import server


class Stage(NamedTuple):
    url: str
    owner: str
    key: str
    password: str
    sign_in_link: str


@asynccontextmanager
async def staged(port: int) -> AsyncIterator[Stage]:
    with server.listen(LOOPBACK, port) as listener, TemporaryDirectory(prefix="wakelog-demo-") as folder:
        url = server.address_of(listener)
        os.environ["WAKELOG_SPOOL"] = str(Path(folder, "spool"))
        settings = Settings(Path(folder, "data"), export_interval=5, webhook_allow=(f"{LOOPBACK}/32",))
        async with server.running(settings, listener) as store:
            password = secrets.token_hex(8)
            hashed = await passwords.hash_password(password)
            founding = companies.Founding(cast.COMPANY, cast.OWNER, cast.OWNER_NAME, hashed)
            founded = await store.write(INSTALL, companies.found, founding)
            path = await store.write(founded.company, sessions.issue_link, founded.owner)
            yield Stage(url, founded.owner, founded.secret, password, url + path)
