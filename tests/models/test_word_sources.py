"""N-grams and GloVe."""

import json
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest

from clozeplaus import network
from clozeplaus.errors import ModelError
from clozeplaus.items import make_item
from clozeplaus.models.signals import glove, ngrams


def row(name, frequency, kind="NGRAM"):
    return {"ngram": name, "parent": "", "type": kind, "timeseries": [0, 2 * frequency]}


BOOKS = {
    "bake the cake": [
        row("bake the cake", 0.25, "EXPANSION"),
        row("bake the cake (All)", 0.75, "CASE_INSENSITIVE"),
        row("Bake the cake", 0.5, "EXPANSION"),
    ],
    "if they 're": [row("if they 're", 0.125)],
    "you do not": [row("you do not", 0.5)],
    "[feel self - conscious]": [row("feel self - conscious", 0.25)],
}


@pytest.fixture
def books(serve, monkeypatch):
    """A server with the viewer's quirks, which first answers with the statuses in `troubles`."""

    class Books:
        def __init__(self):
            self.troubles, self.requests, self.waits = [], [], []
            self.url = serve(self.answer)

        def answer(self, path):
            query = parse_qs(urlsplit(path).query)
            assert (query["year_start"], query["year_end"]) == (["1900"], ["2019"])
            phrases = query["content"][0].split(",")
            self.requests.append(phrases)
            if self.troubles and (status := self.troubles.pop(0)):
                return status, {}, b"<html>Sorry</html>"
            rows = [one for phrase in reversed(phrases[:12]) for one in BOOKS.get(phrase, [])]
            return 200, {}, json.dumps(rows).encode()

    books = Books()
    monkeypatch.setattr(network.time, "sleep", books.waits.append)
    return books


def test_the_phrase_is_the_filler_between_its_neighbours():
    item = make_item("Now, bake ___ if you’re ready.", ["x"])
    assert ngrams.phrase(item, "The Cake") == "bake the cake if"
    assert ngrams.phrase(make_item("___.", ["x"]), "Bake") == "bake"
    assert ngrams.phrase(item, "😀") == ""


def test_offline_frequencies():
    common, odd, unknown = ngrams.frequencies("offline", ["cup of tea", "cup of car", "of xqzvt"])
    assert common > 100 * odd > unknown == 0


def test_google_answers_are_matched_by_name_batched_and_cached(books):
    phrases = ["never seen", "bake the cake", "if they're", "you don't", "feel self-conscious", ""]
    phrases += [f"unseen {number}" for number in range(10)]
    expected = [0, 0.75, 0.125, 0.5, 0.25] + [0] * 11
    assert ngrams.frequencies(books.url, phrases) == expected
    assert ngrams.frequencies(books.url, phrases) == expected
    assert [len(request) for request in books.requests] == [12, 3]


def test_google_backs_off(books):
    books.troubles = [429, 503]
    assert ngrams.frequencies(books.url, ["bake the cake"]) == [0.75]
    assert books.waits == [2, 5]


@pytest.mark.parametrize("troubles", [[429] * 6, [404], [200]])
def test_a_failed_request_is_neither_zero_nor_cached(books, troubles):
    phrases = [f"a {number}" for number in range(12)] + ["bake the cake"]
    books.troubles = [None, *troubles]
    with pytest.raises(ModelError, match="Try again later"):
        ngrams.frequencies(books.url, phrases)
    assert ngrams.frequencies(books.url, phrases)[-1] == 0.75
    assert books.requests[-1] == ["bake the cake"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_counts_file(tmp_path, encoding):
    path = tmp_path / "counts.tsv"
    path.write_text("Bake the cake\t3\r\n\nbake the cake 4\nat the café\t1e3\n", encoding)
    assert ngrams.frequencies(str(path), ["bake the cake", "at the café", "no"]) == [7, 1000, 0]


@pytest.mark.parametrize(
    "line", ["at the café,12", "at the café;12;", '"at the café","12"', "at the cafe\u0301\t12\t"]
)
def test_a_counts_file_from_a_spreadsheet(tmp_path, line):
    (tmp_path / "counts.csv").write_text(f",,\n{line}\n", "utf-8")
    assert ngrams.frequencies(str(tmp_path / "counts.csv"), ["at the café"]) == [12]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a b\t3\na c\tmany\n", "line 2"),
        (b"a b\t1,000\n", "line 1"),
        (b"a b\t1 000\n", "line 1"),
        (b"\n", "no phrases"),
        (b"caf\xe9 au lait\t3\n", "Save it as UTF-8"),
    ],
)
def test_a_counts_file_names_its_fault(tmp_path, content, cause):
    (tmp_path / "counts.tsv").write_bytes(content)
    with pytest.raises(ModelError, match=cause):
        ngrams.frequencies(str(tmp_path / "counts.tsv"), ["a b"])


def test_glove_text_and_archive(tmp_path):
    content = "bake 1 0 2\ncake 3 4 -2\n. . . 9 9 9\n"
    (tmp_path / "vectors.txt").write_text(content)
    with zipfile.ZipFile(tmp_path / "glove.6B.zip", "w") as archive:
        archive.writestr("glove.6B.300d.txt", content)
    for path in (tmp_path / "vectors.txt", glove.on_disk(str(tmp_path), "")):
        assert glove.mean_vector(path, "Bake the cake.").tolist() == [2, 2, 0]
        assert glove.mean_vector(path, "unknown").tolist() == [0, 0, 0]
    (tmp_path / "bad.txt").write_text(f"{content}pie 1 2\n")
    with pytest.raises(ModelError, match="line 4"):
        glove.mean_vector(tmp_path / "bad.txt", "pie")
