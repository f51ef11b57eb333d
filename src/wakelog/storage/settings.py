from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Oidc:
    issuer: str
    client_id: str
    client_secret: str = field(repr=False)


@dataclass(frozen=True)
class Settings:
    """What `wakelog serve` was told."""

    data: Path
    db: str | None = None
    archive: str | None = None
    public_url: str | None = None
    export_interval: int = 60
    webhook_allow: tuple[str, ...] = ()
    trusted_proxies: tuple[str, ...] = ("127.0.0.1", "::1")
    oidc: Oidc | None = None
    signing_key: Path | None = None
    metrics_token: str | None = field(default=None, repr=False)

    @property
    def sqlite_file(self) -> Path:
        """The database, unless `db` names another."""
        return self.data.resolve() / "wakelog.db"
