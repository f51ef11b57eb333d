"""An event as a row of a list: its sentence, with an icon."""

from wakelog.log.sentences import Told
from wakelog.web.symbols import status_look

ICONS = {
    "activity": "list-checks",
    "admin": "settings",
    "agent": "bot",
    "approval": "stamp",
    "attention": "bell",
    "audit": "shield-check",
    "budget": "wallet",
    "credential": "key-round",
    "delegation": "git-branch",
    "deployment": "rocket",
    "lifecycle": "zap",
    "run": "play",
    "task": "circle-dashed",
    "team": "users",
    "workflow": "workflow",
}


class Row(Told):
    @property
    def look(self) -> tuple[str, str]:
        """Its icon and tone. Only outcomes get colour."""
        if self.event.erased:
            return "eraser", "neutral"
        symbol, tone = status_look(self.event.status)
        if self.event.category == "task" and tone != "neutral":
            return symbol, tone
        return ICONS.get(self.event.category, "circle"), "neutral" if tone == "info" else tone
