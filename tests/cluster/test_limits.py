"""Each limit, against a real server whose memory is capped. A refusal must also be quick."""

import http.client
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from io import BytesIO

import psutil
import pytest

from calq.reading import limits
from calq_storage import Store
from calq_storage.timeline import new_stamp
from tests.api.calls import PLAIN, ended, refusal, status, submit, undisturbed, upload
from tests.cluster.faulty import FAULTY_CALQ
from tests.needs import lacking
from tests.servers import calq_server, until

SPARE_MEMORY = 768 * 2**20
CPU_SECONDS = 10
OPEN_FILES = 256


def cap(server):
    if not hasattr(psutil, "RLIMIT_DATA"):
        lacking("needs a cap on another process's memory")
    process = psutil.Process(server.pid)
    process.rlimit(psutil.RLIMIT_DATA, (process.memory_info().data + SPARE_MEMORY,) * 2)
    process.rlimit(psutil.RLIMIT_NOFILE, (OPEN_FILES, OPEN_FILES))


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with calq_server(tmp_path_factory.mktemp("limits"), max_job_memory="200MB") as server:
        ended(server.client(), submit(server.client()))
        cap(server)
        yield server
        assert ended(server.client(), submit(server.client()))["state"] == "succeeded"


@contextmanager
def quickly(server):
    """By the server's own processor time, which a busy machine does not stretch."""
    before = sum(psutil.Process(server.pid).cpu_times()[:4])
    yield server.client()
    assert sum(psutil.Process(server.pid).cpu_times()[:4]) - before < CPU_SECONDS


def zipped(name, content, times=1):
    packed = BytesIO()
    with (
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open(name, "w") as f,
    ):
        for _ in range(times):
            f.write(content)
    return packed.getvalue()


def nested_zip():
    content = b"1,2,3"
    for _ in range(limits.NESTING + 2):
        content = zipped("inner.zip", content)
    return content


def answer_to_a_start(server, promised, sent):
    """As curl uploads, but the rest of the body never comes."""
    connection = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=60)
    headers = {"Content-Length": str(promised), "Expect": "100-continue"}
    connection.request("POST", "/v1/datasets", bytes(sent), headers)
    return connection.getresponse()


def test_a_large_upload_without_a_token_is_not_read_to_its_end(tmp_path):
    with calq_server(tmp_path, tokens="lab:a-secret-for-tests-only") as server:
        assert answer_to_a_start(server, 2**30, sent=4 * 2**20 + 1).status == 401


def test_an_upload_past_the_limit_is_refused_before_it_is_sent(server):
    answer = answer_to_a_start(server, 4 * 2**30 + 1, sent=0)
    assert (answer.status, answer.headers["Content-Type"]) == (413, "application/problem+json")
    assert "4.0 GiB" in json.load(answer)["detail"]


FILES = {
    "rows": ("a.csv", lambda: b"y,1100,1102,1104\n" + b"1,2,3,4\n" * (limits.ROWS * 11 // 10)),
    "points": (
        "a.csv",
        lambda: (",".join(map(str, range(limits.COLUMNS + 1))) + "\n").encode() * 3,
    ),
    "unpacked size": ("a.zip", lambda: zipped("a.csv", b"0" * 2**20, times=1024)),
    "nesting": ("a.zip", nested_zip),
}


@pytest.mark.parametrize("limit", FILES)
def test_files_past_a_limit(server, limit):
    name, make = FILES[limit]
    with quickly(server) as api:
        assert "limit" in refusal(api.post("/v1/datasets", files={"file": (name, make())}), 422)


def test_a_model_that_unpacks_to_too_much(server):
    bomb = zipped("document.json", b" " * 2**20, times=200)
    with quickly(server) as api:
        assert "unpacks" in refusal(api.post("/v1/models", files={"file": bomb}), 422)


def test_too_many_parts(server):
    part = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n1\r\n'
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    with quickly(server) as api:
        answer = api.post("/v1/datasets", content=part * 60_000 + b"--b--", headers=headers)
        assert "zip" in refusal(answer, 413)


def test_more_large_parts_than_a_process_may_have_open_files_are_read(server):
    files = [("file", ("a.csv", bytes(2**19)))] * OPEN_FILES
    assert "one model file" in refusal(server.client().post("/v1/models", files=files), 422)


def test_json_that_is_too_long_or_too_deep_or_has_too_many_rows(server):
    [(model, content)] = undisturbed(PLAIN).models.items()
    with quickly(server) as api:
        assert "4.0 MiB" in refusal(api.post("/v1/jobs", content=b" " * (2**22 + 1)), 413)
        assert "nested" in refusal(api.post("/v1/jobs", content=b"[" * 10**6), 422)
        api.post("/v1/models", files={"file": content})
        path = f"/v1/models/{model}/predictions"
        assert "64.0 MiB" in refusal(api.post(path, content=b" " * (2**26 + 1)), 413)
        rows = b'{"spectra": [' + b"[0]," * 15_000_000 + b"[0]]}"
        assert "1,000,000 spectra" in refusal(api.post(path, content=rows), 422)
        texts = b'{"spectra": [[' + b'"",' * 3_000_000 + b"0]]}"
        assert "spectra[0][0]" in refusal(api.post(path, content=texts), 422)


def smoothing(windows):
    return {"method": "savitzky_golay", "window": {"sweep": list(range(5, 5 + 2 * windows, 2))}}


FROG = {"method": "random_frog", "chains": 10_000, "iterations": 1_000_000}
SPECS = {
    "50,000": {"preprocessing": [[smoothing(50)] * 10]},
    "CALQ_MAX_JOB_SECONDS": {"selection": [FROG], "repeats": 1000},
    "CALQ_MAX_JOB_MEMORY": {"preprocessing": [[smoothing(20)]], "repeats": 1000},
}


@pytest.mark.parametrize("said", SPECS)
def test_specs_past_a_limit(server, said):
    with quickly(server) as api:
        spec = PLAIN | {"dataset": upload(api)} | SPECS[said]
        assert said in refusal(api.post("/v1/jobs", json=spec), 422)


@pytest.fixture(scope="module")
def stalled(tmp_path_factory):
    """A server whose shards never run, and a job on it."""
    folder = tmp_path_factory.mktemp("stalled")
    (folder / "ration").write_text("0")
    with calq_server(folder, launcher=FAULTY_CALQ, test_ration=folder / "ration") as server:
        api = server.client()
        job = submit(api)
        until(lambda: status(api, job)["progress"]["total"])  # The kernels are loaded.
        cap(server)
        yield server, job


def test_waiting_jobs_past_their_limit(stalled):
    server, job = stalled
    store = Store.open(server.store)
    copies = [store.jobs.get(job).model_copy(update={"id": new_stamp()}) for _ in range(1998)]
    store.objects.put({f"open/{copy.id}": copy.to_bytes() for copy in copies}, durable=False)
    with quickly(server) as api:
        spec = PLAIN | {"dataset": upload(api)}
        last = submit(api, spec)
        for _ in range(20):
            assert "2,000 jobs" in refusal(api.post("/v1/jobs", json=spec), 429)
        api.post(f"/v1/jobs/{last}/cancel")
        submit(api, spec)


def test_long_polls_past_their_limit(stalled):
    server, job = stalled
    clients = [server.client() for _ in range(101)]
    with quickly(server) as api, ThreadPoolExecutor(len(clients)) as pool:
        polls = [pool.submit(client.get, f"/v1/jobs/{job}?wait=60") for client in clients]
        assert "100 requests" in refusal(next(as_completed(polls)).result(), 429)
        assert api.post(f"/v1/jobs/{job}/cancel").status_code == 202
    assert sum(poll.result().status_code == 200 for poll in polls) == 100
