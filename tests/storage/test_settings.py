import pytest

from calq.errors import InputError
from calq_storage.settings import Settings

SECRET = "0123456789abcdef"


def test_tokens_are_named_and_never_shown(monkeypatch):
    monkeypatch.setenv("CALQ_TOKENS", f"lab:{SECRET}, line-2:{SECRET}:x,")
    monkeypatch.setenv("CALQ_BROKER", f"redis://:{SECRET}@127.0.0.1")
    settings = Settings.from_environment()
    assert settings.tokens["line-2"].get_secret_value() == f"{SECRET}:x"
    assert SECRET not in repr(settings)


@pytest.mark.parametrize("tokens", [SECRET, "lab:0123456789", f"a:{SECRET},b:{SECRET}"])
def test_a_bad_token_is_refused_without_being_quoted(monkeypatch, tokens):
    monkeypatch.setenv("CALQ_TOKENS", tokens)
    with pytest.raises(InputError, match="CALQ_TOKENS: Entry") as refusal:
        Settings.from_environment()
    assert "0123456789" not in str(refusal.value)


@pytest.mark.parametrize("broker", ["127.0.0.1:6379", f"redis://:{SECRET}/x@127.0.0.1:6379/0"])
def test_a_bad_broker_is_refused_without_being_quoted(monkeypatch, broker):
    monkeypatch.setenv("CALQ_BROKER", broker)
    with pytest.raises(InputError, match="CALQ_BROKER: It must be like redis://") as refusal:
        Settings.from_environment()
    assert SECRET not in str(refusal.value)


def test_sizes_take_units_and_empty_variables_are_unset(monkeypatch):
    monkeypatch.setenv("CALQ_MAX_UPLOAD_BYTES", "2GB")
    monkeypatch.setenv("CALQ_DASK", "")
    settings = Settings.from_environment()
    assert (settings.max_upload_bytes, settings.dask) == (2 * 10**9, None)
