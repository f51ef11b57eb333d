from collections.abc import Mapping
from typing import get_args

from wakelog.model.team import Permission, Role

PERMISSIONS: tuple[Permission, ...] = get_args(Permission)
ROLE_DEFAULTS: dict[Role, frozenset[Permission]] = {
    "owner": frozenset(PERMISSIONS),
    "admin": frozenset(PERMISSIONS),
    "member": frozenset({"log", "activities", "export", "message", "approve"}),
    "auditor": frozenset({"log", "activities", "export", "audit"}),
}
OF_AN_AGENT: frozenset[Permission] = frozenset({"log", "activities"})


def granted(role: Role, overrides: Mapping[Permission, bool]) -> frozenset[Permission]:
    return frozenset(name for name in PERMISSIONS if overrides.get(name, name in ROLE_DEFAULTS[role]))
