from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Settings:
    """What `wakelog serve` was told."""

    data: Path
    db: str | None = None
    archive: str | None = None
    public_url: str | None = None
    export_interval: int = 60
    webhook_allow: tuple[str, ...] = ()

    @property
    def sqlite_file(self) -> Path:
        """The database, unless `db` names another."""
        return self.data.resolve() / "wakelog.db"
