import errno
import os
from pathlib import Path

import pytest

from calq.simulate import mixtures
from calq_storage import Store
from calq_storage.faults import StoreFull
from calq_storage.folder import Folder
from tests.storage.records import job, outcome


@pytest.mark.skipif(os.name != "posix", reason="only POSIX syncs folders")
def test_a_submitted_job_and_every_folder_that_leads_to_it_are_synced(tmp_path, monkeypatch):
    store, synced = Store.open(tmp_path), set()
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.add(os.fstat(descriptor).st_ino))
    store.jobs.submit(job())
    written = [tmp_path, *tmp_path.glob("open/**/*"), *tmp_path.glob("jobs/**/*")]
    assert len(written) == 6
    assert {path.stat().st_ino for path in [*written, tmp_path / "open"]} <= synced


def test_a_write_that_finds_the_disk_full_changes_nothing(tmp_path, monkeypatch):
    folder = Folder(str(tmp_path))
    folder.put({"a": b"old"})

    def no_room(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_room)
    with pytest.raises(StoreFull, match="is full"):
        folder.put({"a": b"new"})
    assert [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()] == [b"old"]


def test_files_that_a_file_manager_leaves_are_ignored(tmp_path):
    store = Store.open(tmp_path)
    submitted = store.jobs.submit(job())
    for folder in list(tmp_path.rglob("*/")):
        Path(folder, ".DS_Store").touch()
    assert store.jobs.all_open() == [submitted]
    assert store.jobs.page(10, None) == ([(submitted, None)], None)


def test_a_page_reads_no_more_of_10000_jobs_than_of_100(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    store, listdir, get, touched = Store.open(tmp_path), os.listdir, Folder.get, []
    monkeypatch.setattr(os, "listdir", lambda path: touched.extend(n := listdir(path)) or n)
    monkeypatch.setattr(Folder, "get", lambda self, key: touched.append(key) or get(self, key))
    costs = []
    for numbers in (range(100), range(100, 10_000)):
        for number in numbers:  # Fifty a second.
            store.jobs.enlist(job(id=f"{2**50 + 20_000 * number:013x}{0:011x}"))
        touched.clear()
        assert len(store.jobs.page(50, None)[0]) == 50
        costs.append(len(touched))
    assert costs[1] <= 3 * costs[0]


def test_deleted_jobs_leave_no_folders_to_walk_through(tmp_path):
    store = Store.open(tmp_path)
    submitted = store.jobs.submit(job())
    store.jobs.end(submitted.id, outcome())
    store.jobs.delete(submitted)
    assert list((tmp_path / "jobs").iterdir()) == []


def test_datasets_are_read_once_and_kept_within_the_budget(tmp_path):
    store = Store.open(tmp_path, cache_bytes=2**20)
    datasets = [mixtures(100, 500, seed=seed) for seed in range(4)]
    for dataset in datasets:
        store.datasets.add(dataset.id, {}, dataset.to_bytes)
    loaded = [store.inputs.dataset(dataset.id) for dataset in datasets]
    assert store.inputs.dataset(datasets[3].id) is loaded[3]
    assert store.inputs.dataset(datasets[0].id) is not loaded[0]
