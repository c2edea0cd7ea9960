import pytest


@pytest.fixture
def library(library, office, monkeypatch):
    """The command, too, reaches the search function."""
    monkeypatch.setenv("AWS_ENDPOINT_URL_LAMBDA", office.lambda_server.url)
    monkeypatch.setenv("AWS_ACCESS_KEY_ID", office.lambda_server.access_key)
    return library
