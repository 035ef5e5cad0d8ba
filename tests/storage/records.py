"""Stored jobs and outcomes, made without an API."""

from datetime import UTC, datetime

from calq.version import __version__
from calq_storage.records import Job, Outcome
from calq_storage.timeline import new_stamp


def job(**fields):
    usual = {
        "id": new_stamp(),
        "spec": {"kind": "calibration", "dataset": "0" * 32, "targets": ["c1"]},
        "needs": [],
        "seconds": 1,
        "version": __version__,
        "submitted": datetime.now(UTC),
        "submitted_by": "tester",
    }
    return Job(**usual | fields)


def outcome(state="cancelled"):
    return Outcome(state=state, ended=datetime.now(UTC))
