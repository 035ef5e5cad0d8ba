"""The same behaviour from a folder and from a real S3 server."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from calq.errors import InputError
from calq_storage import Store
from calq_storage.faults import Conflict, NotFound, StoreDown
from tests.storage.records import job, outcome


def all_pages(page, limit):
    items, cursor = page(limit, None)
    while cursor:
        more, cursor = page(limit, cursor)
        items += more
    return items


def test_one_of_many_racing_creators_wins(store):
    with ThreadPoolExecutor(8) as pool:
        won = list(pool.map(lambda n: store.objects.create("a/b", bytes([n])), range(8)))
    assert sum(won) == 1
    assert store.objects.get("a/b") == bytes([won.index(True)])


def test_pages_hold_every_job_once_newest_first_across_seconds_and_years(store):
    random = Random(0)
    times = [2**50 + random.randrange(16**digits) for digits in range(3, 13) for _ in range(4)]
    ids = [f"{time:013x}{random.randrange(16**11):011x}" for time in times]
    for id in ids:
        store.jobs.submit(job(id=id))
    for limit in (1, 7, 40, 500):
        listed = [each.id for each, _ in all_pages(store.jobs.page, limit)]
        assert listed == sorted(ids, reverse=True)


def test_a_store_copied_to_the_other_kind_keeps_its_jobs_and_datasets(s3_store, tmp_path):
    def copy(source, location):
        target = Store.open(location).objects
        keys = ["calq-store.json", *source.objects.walk("jobs"), *source.objects.walk("datasets")]
        target.put(dict(zip(keys, source.objects.get_many(keys), strict=True)))
        return Store.open(location)

    moves = [
        (Store.open(tmp_path / "laptop"), f"{s3_store.objects.location}-moved"),
        (s3_store, tmp_path / "backup"),
    ]
    for source, location in moves:
        older = source.jobs.submit(job())
        entry = source.datasets.add("ab" * 16, {}, lambda: b"spectra")
        moved = copy(source, location)
        newer = moved.jobs.submit(job())
        assert moved.jobs.get(older.id) == older
        assert [each for each, _ in all_pages(moved.jobs.page, 1)] == [newer, older]
        assert all_pages(moved.datasets.page, 1) == [entry]


def test_a_cursor_outlives_the_job_that_it_names(store):
    older, newer = store.jobs.submit(job()), store.jobs.submit(job())
    _, cursor = store.jobs.page(1, None)
    store.jobs.end(newer.id, outcome())
    store.jobs.delete(newer)
    assert store.jobs.page(1, cursor) == ([(older, None)], None)


def test_the_first_outcome_stands(store):
    submitted = store.jobs.submit(job())
    assert store.jobs.end(submitted.id, outcome("cancelled"))
    assert not store.jobs.end(submitted.id, outcome("succeeded"))
    assert store.jobs.outcome(submitted.id).state == "cancelled"
    assert store.jobs.open_ids() == []


def test_racing_submissions_with_one_key_give_one_job(store):
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda _: store.jobs.submit(job(idempotency="ab")).id, range(8)))
    assert store.jobs.open_ids() == list(ids)
    assert len(ids) == len(all_pages(store.jobs.page, 50)) == 1
    with pytest.raises(InputError, match="another spec"):
        store.jobs.submit(job(idempotency="ab", spec={"kind": "selection"}))


def test_a_repeat_completes_a_submission_that_died_after_taking_its_key(store):
    first = job(idempotency="ab")
    store.objects.create("keys/ab", first.to_bytes())
    assert store.jobs.submit(job(idempotency="ab")) == first == store.jobs.get(first.id)
    assert store.jobs.is_open(first.id)


def test_deleting_leaves_nothing_behind(store):
    store.datasets.add("ab" * 16, {"rows": 1}, lambda: b"spectra")
    submitted = store.jobs.submit(job(idempotency="cd", needs=["ab" * 16]))
    store.work(submitted.id).put_shard("key", b"outputs")
    store.results(submitted.id, "1").write(b"{}", {"a.csv": b"1"})
    with pytest.raises(Conflict, match="Cancel it first"):
        store.jobs.delete(submitted)
    with pytest.raises(Conflict, match=submitted.id):
        store.delete_unneeded(store.datasets, "ab" * 16)
    store.discard_stray_work()
    assert store.work(submitted.id).shard_keys() == {"key"}

    store.jobs.end(submitted.id, outcome())
    store.discard_stray_work()
    store.jobs.delete(submitted)
    store.jobs.end(submitted.id, outcome())  # A cancel that the deletion overtook.
    store.delete_unneeded(store.datasets, "ab" * 16)
    prefixes = ("datasets", "jobs", "keys", "open", "outcomes", "results", "work")
    assert [key for prefix in prefixes for key in store.objects.walk(prefix)] == []


def test_a_job_that_has_ended_and_is_not_yet_closed_needs_nothing(store):
    store.datasets.add("ab" * 16, {}, lambda: b"spectra")
    submitted = store.jobs.submit(job(needs=["ab" * 16]))
    store.objects.create(f"outcomes/{submitted.id}", outcome("succeeded").to_bytes())
    store.delete_unneeded(store.datasets, "ab" * 16)
    assert store.jobs.open_ids() == []


def test_a_deletion_that_is_cut_short_is_finished_by_repeating_it(store, monkeypatch):
    store.datasets.add("ab" * 16, {}, lambda: b"spectra")
    submitted = store.jobs.submit(job())
    store.results(submitted.id, "1").write(b"{}", {})
    store.jobs.end(submitted.id, outcome())
    delete = store.objects.delete

    def delete_no_data(key):
        if key.startswith(("results", "datasets/files")):
            raise StoreDown
        delete(key)

    for deletion in (
        lambda: store.jobs.delete(store.jobs.get(submitted.id)),
        lambda: store.datasets.delete("ab" * 16),
    ):
        with monkeypatch.context() as outage:
            outage.setattr(store.objects, "delete", delete_no_data)
            outage.setattr(store.objects, "delete_all", delete_no_data)
            with pytest.raises(StoreDown):
                deletion()
        deletion()
    assert [*store.objects.walk("results"), *store.objects.walk("datasets")] == []


def test_adding_a_file_again_mends_an_entry_that_a_deletion_crossed(store):
    store.models.add("ab" * 16, {}, lambda: b"model")
    store.objects.delete(f"models/files/{'ab' * 16}")
    with pytest.raises(NotFound, match="Upload it"):
        store.models.require("ab" * 16)
    store.models.add("ab" * 16, {}, lambda: b"model")
    assert store.models.content("ab" * 16) == b"model"


def test_a_file_added_twice_is_listed_once(store):
    for id in ("aa" * 16, "bb" * 16, "aa" * 16):
        store.models.add(id, {"target": id}, id.encode)
    assert [entry.id for entry in all_pages(store.models.page, 1)] == ["bb" * 16, "aa" * 16]


def test_artifact_names_stay_apart_and_inside_the_store(store):
    names = ["Fat.csv", "fat.csv", "../../calq-store.json", "é/ü?.svg", "x" * 400, ".."]
    results = store.results("job", "1")
    results.write(b"{}", {name: name.encode() for name in names})
    assert [results.artifact(name).decode() for name in names] == names
    assert len(list(store.objects.walk("results/job/1"))) == len(names) + 1


@pytest.mark.parametrize("id", ["../calq-store.json", "", "é", "f" * 24])
def test_an_unknown_or_malformed_id_is_not_found(store, id):
    for find in (store.jobs.get, store.datasets.entry, store.models.content):
        with pytest.raises(NotFound):
            find(id)


def test_a_newer_store_is_refused_by_name(store):
    store.objects.put({"calq-store.json": b'{"format": 2}'})
    with pytest.raises(InputError, match=r"newer calq.*format 2"):
        Store.open(store.objects.location)


@pytest.mark.parametrize("store", ["s3"], indirect=True)
def test_an_s3_server_that_ignores_create_only_is_refused(store, monkeypatch):
    from obstore.store import S3Store

    put = S3Store.put
    monkeypatch.setattr(S3Store, "put", lambda self, key, content, mode: put(self, key, content))
    with pytest.raises(InputError, match="ignores create-only"):
        Store.open(store.objects.location)
