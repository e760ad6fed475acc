"""The lead's password and passes."""

import time

import pytest
import streamlit as st
from streamlit import config

from clozeplaus.errors import InputError
from clozeplaus.studies import auth
from clozeplaus.ui import server


def test_a_password_is_made_and_printed_once(capsys):
    made = auth.password()
    assert auth.password() == made
    assert capsys.readouterr().err.count(made) == 1
    assert auth.password_file().stat().st_mode & 0o077 == 0


def test_a_pass_ends_with_its_time_or_its_password(monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_PASSWORD", "größer")
    given = auth.Gate().sign_in("größer", "here")
    assert auth.is_valid(given)
    assert not any(map(auth.is_valid, ["", ".", "é", "9" + given, given[:-1]]))
    monkeypatch.setenv("CLOZEPLAUS_PASSWORD", "another")
    assert not auth.is_valid(given)
    monkeypatch.setattr(auth, "PASS_SECONDS", -1)
    assert not auth.is_valid(auth.Gate().sign_in("another", "here"))


def test_guesses_are_limited_for_each_address_and_for_all(monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_PASSWORD", "right")
    gate = auth.Gate()

    def guess_wrong(addresses):
        for address in addresses:
            with pytest.raises(InputError, match="not the password"):
                gate.sign_in("wrong", address)

    guess_wrong(["guesser"] * 5)
    with pytest.raises(InputError, match="Too many"):
        gate.sign_in("right", "guesser")
    assert gate.sign_in("right", "lead")
    guess_wrong(map(str, range(55)))
    with pytest.raises(InputError, match="Too many"):
        gate.sign_in("right", "new")
    later = time.monotonic() + 61
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert gate.sign_in("right", "guesser")


def test_signing_out_ends_that_pass_and_no_other(database, monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_PASSWORD", "right")
    here, elsewhere = (auth.Gate().sign_in("right", "lead") for _ in range(2))
    auth.sign_out(here)
    auth.sign_out(elsewhere[:-1])
    assert (auth.is_valid(here), auth.is_valid(elsewhere)) == (False, True)


def test_an_unreadable_database_revives_no_pass(monkeypatch):
    monkeypatch.setenv("CLOZEPLAUS_PASSWORD", "right")
    ended, used = (auth.Gate().sign_in("right", "lead") for _ in range(2))
    auth.sign_out(ended)
    assert auth.is_valid(used)
    broken = auth.password_file().with_name("broken.db")
    broken.write_bytes(b"not a database" * 100)
    monkeypatch.setenv("CLOZEPLAUS_DATABASE_URL", f"sqlite:///{broken}")
    new = auth.Gate().sign_in("right", "lead")
    assert [auth.is_valid(one) for one in (ended, used, new, new)] == [False, False, True, True]


def test_the_password_is_needed_if_streamlit_no_longer_says_how_it_runs(monkeypatch):
    monkeypatch.setattr(st, "get_option", {"server.address": "127.0.0.1"}.get)
    monkeypatch.setattr(config, "_server_mode", "starlette-app")
    assert not server.needs_password({"Host": "localhost:8501"})
    assert server.needs_password({"Host": "[broken"})
    monkeypatch.setattr(config, "_server_mode", "something new")
    assert server.needs_password({"Host": "localhost:8501"})
    monkeypatch.delattr(config, "_server_mode")
    assert server.needs_password({"Host": "localhost:8501"})
