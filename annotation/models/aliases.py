"""The meaningless names of clips and subjects. `annotation.blinding` decides who is shown them.

As with Django's active language, the choice lasts for a request, so that every title, address and message
which names a clip or a subject follows it. The stored names are never touched.
"""

import re
from collections.abc import Callable
from contextvars import ContextVar
from uuid import UUID

active: ContextVar[Callable[[int], bool]] = ContextVar("aliases", default=lambda study_id: False)

# An odd factor permutes the numbers below a power of two, so no two subjects share an alias.
_FACTOR, _MODULUS = 0x9E3779, 16**6


def are_shown(study_id: int) -> bool:
    return active.get()(study_id)


def of_subject(subject_id: int) -> str:
    return f"S-{subject_id * _FACTOR % _MODULUS:06X}"


def of_clip(key: UUID) -> str:
    return f"C-{key.hex[:8].upper()}"


def subject_id(alias: str) -> int | None:
    found = re.fullmatch("S-([0-9A-F]{6})", alias.upper())
    return int(found[1], 16) * pow(_FACTOR, -1, _MODULUS) % _MODULUS if found else None


def clip_keys(alias: str) -> tuple[UUID, UUID] | None:
    """The lowest and the highest key that have this alias."""
    found = re.fullmatch("C-([0-9A-F]{8})", alias.upper())
    return (UUID(found[1].ljust(32, "0")), UUID(found[1].ljust(32, "F"))) if found else None
