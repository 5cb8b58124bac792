"""Errors whose message is written for the user. Pages, the API and commands all show it as it is."""


class UserError(Exception):
    """The input or the request cannot be used. The message names the cause."""

    status = 400


class NotAllowed(UserError):
    status = 403


class Conflict(UserError):
    """The request rests on a state that has since changed."""

    status = 409


class NotFound(UserError):
    status = 404
