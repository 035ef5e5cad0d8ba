"""calq on a Dask cluster that someone else runs, as docs/cluster.md describes it."""

import sys

from distributed import Security

from tests.api.calls import PLAIN, assert_identical, submit
from tests.servers import Process, calq_server, free_port


def test_a_job_runs_on_a_cluster_that_requires_tls_and_preloads_nothing(tmp_path, monkeypatch):
    temporary = Security.temporary()
    (certificate := tmp_path / "certificate.pem").write_text(temporary.tls_ca_file)
    (key := tmp_path / "key.pem").write_text(temporary.tls_client_key)
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__REQUIRE_ENCRYPTION", "True")
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TLS__CA_FILE", str(certificate))
    for role in ("CLIENT", "SCHEDULER", "WORKER"):
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{role}__CERT", str(certificate))
        monkeypatch.setenv(f"DASK_DISTRIBUTED__COMM__TLS__{role}__KEY", str(key))

    port, dask = free_port(), [sys.executable, "-m", "dask"]
    address = f"tls://127.0.0.1:{port}"
    loopback = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
    commands = [
        ["scheduler", "--protocol=tls", f"--port={port}"],
        ["worker", address, "--no-nanny"],
    ]
    parts = [Process([*dask, *words, *loopback], tmp_path / words[0]).start() for words in commands]
    try:
        with calq_server(tmp_path, dask=address) as server:
            client = server.client()
            assert_identical(client, submit(client), PLAIN)
    finally:
        for part in parts:
            part.kill()
