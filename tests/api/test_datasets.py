from tests.api.calls import refusal, submit, table, upload


def test_an_upload_is_described_listed_and_named_by_its_content(idle_api):
    api = idle_api()
    created = api.post("/v1/datasets", files={"file": ("mixtures.csv", table())})
    assert (created.json()["rows"], created.json()["points"]) == (60, 200)
    assert api.get(created.headers["Location"]).json() == created.json()
    newer = upload(api, table(seed=1))
    assert upload(api) == created.json()["id"] != newer

    first = api.get("/v1/datasets", params={"limit": 1}).json()
    second = api.get("/v1/datasets", params={"limit": 1, "cursor": first["next"]}).json()
    assert [page["items"][0]["id"] for page in (first, second)] == [newer, created.json()["id"]]
    assert second["next"] is None


def test_form_fields_steer_the_reader(idle_api):
    api, files = idle_api(), {"file": ("mixtures.csv", table())}
    steered = api.post("/v1/datasets", files=files, data={"ids": "none", "sheet": ""})
    assert steered.json()["sample_column"] is None
    assert '"ids"' in refusal(api.post("/v1/datasets", files=files, data={"idz": "x"}), 422)


def test_a_bad_cell_is_refused_with_its_place_and_nothing_is_stored(idle_api):
    api, lines = idle_api(), table().splitlines()
    lines[16] = lines[16].rpartition(b",")[0] + b",oops"
    answer = api.post("/v1/datasets", files={"file": ("lab.csv", b"\n".join(lines))})
    assert "lab.csv, row 17" in refusal(answer, 422)
    assert "curl -F" in refusal(api.post("/v1/datasets", content=table()), 422)
    assert api.get("/v1/datasets").json()["items"] == []


def test_a_preview_is_thinned_and_keeps_both_ends(idle_api):
    api = idle_api()
    preview = api.get(f"/v1/datasets/{upload(api, table(70, 900))}/preview").json()
    assert (len(preview["spectra"]), len(preview["spectra"][0])) == (60, 800)
    assert (preview["axis"][0], preview["axis"][-1]) == (1100, 2500)


def test_a_dataset_cannot_be_deleted_while_a_job_needs_it(idle_api):
    api = idle_api()
    dataset, job = upload(api), submit(api)
    assert job in refusal(api.delete(f"/v1/datasets/{dataset}"), 409)
    api.post(f"/v1/jobs/{job}/cancel")
    assert api.delete(f"/v1/datasets/{dataset}").status_code == 204
    refusal(api.get(f"/v1/datasets/{dataset}/preview"), 404)
    answer = api.post("/v1/jobs", json={"dataset": dataset, "targets": ["c1"]})
    assert "no dataset" in refusal(answer, 422)
