"""Which exceptions the user can do something about."""

import errno

from django.db import OperationalError

from annotation.domain.errors import UserError


class DiskFull(UserError):
    status = 507


def explained(error: BaseException) -> UserError | None:
    """The error in the user's terms, or None for a fault in facslab."""
    if isinstance(error, UserError):
        return error
    no_space = isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
    if no_space or (isinstance(error, OperationalError) and "disk is full" in str(error)):
        return DiskFull("The disk is full, so this was not saved. Free some space and try again.")
    return None
