"""SIGKILL to a whole process group, at a system call that is drawn from those that the work makes."""

import random
import shutil
import signal
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.support.ledger import NO_EXPORT_LIMIT, OURS, Ledger
from tests.support.retention import files_holding
from tests.support.site import Api
from wakelog.storage import migrations

LAST_REVISION = migrations.revisions()[-1]
# At every step but its last, this has lost events.
NEXT_REVISION = f"""
from alembic import op

revision, down_revision = "9000", "{LAST_REVISION}"

def upgrade():
    op.execute("CREATE TABLE moved AS SELECT * FROM events")
    op.execute("DELETE FROM events")
    for part in range(10):
        op.execute(f"INSERT INTO events SELECT * FROM moved WHERE seq - seq / 10 * 10 = {{part}}")
    op.execute("DROP TABLE moved")
"""
UPGRADE = """
import sys
from pathlib import Path
from wakelog.storage import database, migrations, settings

migrations._FOLDER = Path(sys.argv[1])
migrations.upgrade(database.Database(settings.Settings(Path(sys.argv[2]), sys.argv[3] or None), writing=True))
"""


class Work:
    """Each public method does one kind of work, and says whether the kill came before its end."""

    def __init__(self, node, shim, chance):
        self.node, self.shim, self.chance = node, shim, chance
        self.ledger = Ledger(node.init())
        self.owner, self.calls = self.ledger.owner, None
        self.backup_file, self.backed_up = shim.folder / "backup.zip", set()
        node.start(env=shim.environment)
        assert self.ledger.send(self.ledger.events(200, days=100) + self.ledger.events(200))

    def ingest(self):
        def send(size):
            return all(self.ledger.send(self.ledger.events(size)) for _ in range(3))

        with ThreadPoolExecutor() as pool:
            return self._in_server(lambda: all(list(pool.map(send, (1, 10, 150)))))

    def archiving(self):
        assert self.ledger.send(self.ledger.events(100, days=self.chance.randrange(100, 200)))
        killed = self._beside_ingest("/retention/run")
        self.owner.post("/retention/run")
        assert self.owner.ids("category:task until:90d -is:archived") == []
        self._assert_no_stray_files()
        return killed

    def erasure(self):
        word = f"leak{self.chance.getrandbits(48):x}"
        leaks = self.ledger.events(20, note=word) + self.ledger.events(20, days=100, note=word)
        assert self.ledger.send(leaks)
        self.owner.post("/retention/run")
        request = self.owner.post("/signoffs", {"action": "erase", "q": word, "reason": "A leak."})
        assert request["count"] == len(leaks)
        path = f"/signoffs/{request['id']}"
        killed = self._beside_ingest(f"{path}/approve")
        if self.owner.get(path)["status"] == "pending":
            self.owner.post(f"{path}/approve")
        self.owner.post("/retention/run")
        assert self.owner.get(path)["status"] == "done"
        assert files_holding(self.node.data, word) == []
        assert self.owner.ids(f"{OURS} {word}") == []
        self._assert_no_stray_files()
        return killed

    def migration(self):
        folder = self.shim.folder.with_name("migrations")
        shutil.copytree(Path(migrations.__file__).parent, folder, dirs_exist_ok=True)
        (folder / "versions/9000_next.py").write_text(NEXT_REVISION)
        assert self.ledger.send(self.ledger.events(50))
        self.node.kill()
        killed = self._in_command("-c", UPGRADE, folder, self.node.data, self.node.db or "")
        db, file = self.node.db, self.node.data / "wakelog.db"
        with closing(psycopg.connect(db) if db else sqlite3.connect(file)) as database:
            database.execute(f"UPDATE alembic_version SET version_num = '{LAST_REVISION}'")
            database.commit()
        self.node.start(env=self.shim.environment)
        return killed

    def backup(self):
        self.owner.post("/retention/run")
        before = set(self.ledger.acknowledged)
        with self.ledger.traffic(5, pause=0.1):
            killed = self._in_command(
                "-m", "wakelog", "backup", "--output", self.backup_file, *self.node.storage
            )
        if not killed:
            self.backed_up = before
        from wakelog.operations import backup_file

        with backup_file.opened(self.backup_file) as saved:
            saved.verify()
        return killed

    def _beside_ingest(self, path):
        with self.ledger.traffic(2, pause=0.5):
            return self._in_server(lambda: self.ledger.attempt(path))

    def _in_server(self, work):
        self._aim(self.node.process)
        finished = work()
        calls = self.shim.stop_counting()
        self.calls = calls if finished else self.calls
        if any(0 < fatal <= count for fatal, count in zip(self.shim.control.fatal, calls, strict=True)):
            assert self.node.process.wait(30) == -signal.SIGKILL
            self.node.kill()
            self.node.start(env=self.shim.environment)
        else:
            assert finished
        return not finished

    def _in_command(self, *arguments):
        options = {"env": self.shim.environment, "start_new_session": True, "stdout": subprocess.DEVNULL}
        with subprocess.Popen([sys.executable, *arguments], **options) as process:
            self._aim(process)
        calls = self.shim.stop_counting()
        assert process.returncode in (0, -signal.SIGKILL)
        self.calls = self.calls if process.returncode else calls
        return bool(process.returncode)

    def _aim(self, process):
        """The first run is only counted. Writes far outnumber the other calls, so each kind has a draw."""
        fatal = [0, 0]
        if self.calls:
            kind = self.chance.choice([kind for kind, count in enumerate(self.calls) if count])
            fatal[kind] = self.chance.randint(1, self.calls[kind])
        self.shim.count(process, fatal)

    def _assert_no_stray_files(self):
        listed = self.owner.get("/retention/status")["archive_files"]
        assert len(list(self.node.data.glob("archive/*/*"))) == listed


@pytest.mark.timeout(1800)
@pytest.mark.parametrize("kind", ["ingest", "archiving", "erasure", "migration", "backup"])
def test_a_kill_at_any_moment_loses_and_repeats_nothing(kind, backend, new_node, shim, pytestconfig):
    node = new_node(*NO_EXPORT_LIMIT, data=shim.folder / "data")
    work = Work(node, shim, random.Random(f"{pytestconfig.option.kill_seed} {kind} {backend}"))
    for _ in range(pytestconfig.option.kills // 10):
        assert any(getattr(work, kind)() for _ in range(20)), "The work always ended before the kill."
        work.ledger.check()

    checked = node.command("check")
    assert checked.returncode == 0, checked.stdout + checked.stderr
    if kind == "backup":
        restored = new_node(*NO_EXPORT_LIMIT)
        assert restored.command("restore", work.backup_file).returncode == 0
        owner = Api(restored.start(), work.owner.key)
        assert work.backed_up <= set(owner.ids(OURS))
        Ledger(owner).check_trail()
