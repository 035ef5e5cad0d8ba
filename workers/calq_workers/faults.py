"""The ways in which an attempt ends early, other than by the job's own errors."""


class Stopped(Exception):
    """The job was cancelled, taken over or handed back."""


class DaskDown(Exception):
    """The scheduler went away. That is no fault of the job's."""


class Misconfigured(Exception):
    """A part of the cluster does not match the rest."""
