"""The shipped trigram model against values from pocketsphinx 5.1.1."""

import shutil

import pytest

from clozeplaus.models import trigrams

FROM_POCKETSPHINX = {
    "the": 0.04078911445825665,
    "in the": 0.0036205875896416083,
    "volcano teeth": 3.389360947567389e-11,
    "your teeth twice": 3.0778945378409916e-09,
    "your volcano twice": 9.057497853614527e-14,
    "purple the eats": 2.2154667237582257e-13,
    "of the united states": 1.7918918094515566e-05,
    "teased and bullhorns": 6.543080402489298e-09,
    "whips and bullhorns": 6.200389271896133e-15,
    "your xqzzy twice": 0,
    "": 0,
}


def test_probabilities_are_those_of_pocketsphinx_under_any_path(tmp_path, monkeypatch):
    monkeypatch.setattr(trigrams, "FOLDER", shutil.copytree(trigrams.FOLDER, tmp_path / "José 王"))
    trigrams._load.cache_clear()
    found = {phrase: trigrams.probability(phrase.split()) for phrase in FROM_POCKETSPHINX}
    assert found == pytest.approx(FROM_POCKETSPHINX, rel=1e-12, abs=0)
