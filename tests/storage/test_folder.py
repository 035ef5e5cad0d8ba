import errno
import os
from pathlib import Path

import pytest

from calq.simulate import mixtures
from calq_storage import Store
from calq_storage.faults import StoreFull
from calq_storage.folder import Folder
from calq_storage.timeline import new_stamp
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
    assert list(store.jobs.unfinished()) == [submitted]
    assert store.jobs.page(10, None) == ([(submitted, None)], None)


def test_what_a_folder_held_before_it_became_a_store_is_left_alone(tmp_path):
    theirs = [tmp_path / name for name in ("drafts/a.txt", "work/thesis/a.txt", "workers/a.txt")]
    for file in theirs:
        file.parent.mkdir(parents=True)
        file.write_text("mine")
        os.utime(file, (0, 0))
    store = Store.open(tmp_path)
    store.discard_stray_work()
    store.workers.forget_dead()
    assert [file.read_text() for file in theirs] == ["mine"] * 3


def test_a_draft_that_a_killed_process_left_is_dropped(tmp_path):
    Store.open(tmp_path)
    abandoned, in_use = (tmp_path / "drafts" / new_stamp() for _ in range(2))
    abandoned.touch()
    in_use.touch()
    os.utime(abandoned, (0, 0))
    Store.open(tmp_path)
    assert list((tmp_path / "drafts").iterdir()) == [in_use]


@pytest.mark.skipif(os.name != "posix", reason="needs POSIX modes")
def test_other_users_cannot_read_a_store_in_a_folder_that_is_open_to_them(tmp_path):
    tmp_path.chmod(0o755)
    usual = os.umask(0o022)
    try:
        Store.open(tmp_path).jobs.submit(job())
    finally:
        os.umask(usual)
    assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")} == {0o640, 0o750}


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
