import hashlib

import pytest

from clozeplaus.datasets import claire
from clozeplaus.errors import InputError
from tests import tiny


@pytest.fixture
def mirror(tmp_path, serve):
    folder = tmp_path / "mirror"
    for seed, split in enumerate(claire.SPLITS):
        tiny.write_split(folder, split, tiny.labelled(3, seed))
    asked = []

    def answer(path):
        asked.append(path[1:])
        file = folder / path[1:]
        return (200, {}, file.read_bytes()) if file.exists() else (404, {}, b"")

    sums = {
        name: hashlib.sha256((folder / name).read_bytes()).hexdigest() for name in claire.CHECKSUMS
    }
    return serve(answer), sums, asked


def test_fetch_gets_all_splits_and_then_only_what_is_damaged(mirror):
    url, sums, asked = mirror
    with pytest.raises(InputError, match="clozeplaus data fetch"):
        claire.load("test")
    folder = claire.fetch(url, checksums=sums)
    assert claire.available() == ["train", "dev", "test"]
    assert claire.load("test") == tiny.labelled(3, 2)
    (folder / "dev_data.tsv").write_text("damaged")
    claire.fetch(url, checksums=sums)
    assert asked[9:] == ["dev_data.tsv"]


def test_a_wrong_or_missing_file_is_not_kept(mirror, cli, home):
    wrong = cli("data", "fetch", "--url", mirror[0])
    assert (wrong.returncode, "wrong checksum" in wrong.stderr) == (2, True)
    with pytest.raises(InputError, match="404"):
        claire.fetch(f"{mirror[0]}/elsewhere")
    assert not (home / "claire").exists()


def test_the_checksums_are_claires(claire_dir):
    for name in (name for name in claire.CHECKSUMS if not name.startswith("test")):
        assert (
            hashlib.sha256((claire_dir / name).read_bytes()).hexdigest() == claire.CHECKSUMS[name]
        )
