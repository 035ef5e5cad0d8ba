"""One object store, seen as the things that calq keeps in it."""

from os import PathLike, fspath

from calq.errors import InputError, listing
from calq_storage.catalog import Catalog
from calq_storage.document import Document
from calq_storage.faults import Conflict, StoreDown
from calq_storage.folder import Folder
from calq_storage.inputs import StoredInputs
from calq_storage.jobs import Jobs
from calq_storage.objects import Objects
from calq_storage.presence import Workers
from calq_storage.results import Results
from calq_storage.timeline import new_stamp, stamped
from calq_storage.work import Work

CACHE_BYTES = 128 * 2**20
_LABEL = "calq-store.json"


class _Label(Document):
    nested: bool = True
    """The timelines' layout. It is kept here so that a folder copied to a bucket still opens."""


class Store:
    def __init__(self, objects: Objects, nested: bool, cache_bytes: int) -> None:
        self.objects = objects
        self.datasets = Catalog(objects, "dataset", nested)
        self.models = Catalog(objects, "model", nested)
        self.inputs = StoredInputs(self.datasets, self.models, cache_bytes)
        self.jobs = Jobs(objects, nested)
        self.workers = Workers(objects)

    @classmethod
    def open(cls, location: str | PathLike[str], cache_bytes: int = CACHE_BYTES) -> "Store":
        """`location` is a folder, which is made if need be, or s3://bucket/prefix."""
        location = fspath(location)
        objects: Objects
        if location.startswith("s3://"):
            from calq_storage.bucket import Bucket

            objects = bucket = Bucket(location)
            bucket.require_create_only()
        elif "://" in location:
            raise InputError("CALQ_STORE must be a folder or s3://bucket/prefix.")
        else:
            objects = Folder(location)
        if not (label := _Label.read(objects.get(_LABEL))):
            label = _Label(nested=isinstance(objects, Folder))
            objects.create(_LABEL, label.to_bytes())
        return cls(objects, label.nested, cache_bytes)

    def check(self) -> None:
        """A store that is full, or only just started, may be read and yet not be written."""
        if not self.objects.exists(_LABEL):
            raise StoreDown(f"The store {self.objects.location} has gone.")
        self.objects.put({(probe := f"drafts/{new_stamp()}"): b"probe"}, durable=False)
        self.objects.delete(probe)

    def work(self, job_id: str) -> Work:
        return Work(self.objects, job_id)

    def results(self, job_id: str, attempt: str) -> Results:
        return Results(self.objects, job_id, attempt)

    def discard_stray_work(self) -> None:
        """Drop the leases and shards of ended jobs, such as a shard that outlived a cancel."""
        started = stamped(self.objects, "work")  # First, since a job is open before it starts.
        for job_id in set(started) - set(self.jobs.open_ids() if started else ()):
            if not self.jobs.is_open(job_id):
                self.work(job_id).discard()

    def delete_unneeded(self, catalog: Catalog, id: str) -> None:
        if needing := [job.id for job in self.jobs.unfinished() if id in job.needs]:
            raise Conflict(
                f"Unfinished jobs need this {catalog.noun}: {listing(needing)}. "
                "Wait for them, or cancel them."
            )
        catalog.delete(id)
