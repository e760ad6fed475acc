import pytest

from clozeplaus.store.db import database as store
from clozeplaus.studies import scoring_jobs
from tests.needs import missing
from tests.servers import Postgres, postgres_folder


@pytest.fixture(scope="session")
def postgres():
    programs = postgres_folder()
    if programs is None:
        missing("PostgreSQL", "install its server, as with `apt install postgresql`")
    cluster = Postgres(programs)
    yield cluster
    cluster.remove()


@pytest.fixture(params=["sqlite", "postgres"])
def database(request, home, monkeypatch):
    """Runs the test once on each kind of database."""
    if request.param == "postgres":
        url = request.getfixturevalue("postgres").new_database()
        monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", url)
    return request.param


@pytest.fixture(autouse=True)
def as_a_new_process(monkeypatch):
    monkeypatch.setattr(scoring_jobs, "_jobs", {})
    yield
    store.close()
