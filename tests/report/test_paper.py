"""What goes into a paper: LaTeX, charts, and raters' own words."""

import io
import re
import shutil
import subprocess
import zipfile
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from clozeplaus import scoring
from clozeplaus.report import fillers, latex
from tests import needs
from tests.report import study
from tests.report.study import AWKWARD, ITEMS, SCORES, saved

ODD = r'[50%] a_b & #1 {x} ~^\input{y} "q" --- é ą 中 😀'
LONG = (
    "surprisal of meta-llama/Llama-3.1-70B-Instruct, in bits",
    "W" * 40,
    "pll-xlm-roberta-large-finetuned-conll03-english",
    "EleutherAI/pythia-1.4b-deduped",
)


@pytest.mark.slow
def test_peoples_words_stand_beside_the_models_alternatives():
    (result,) = scoring.score_items(ITEMS[:1])
    best = result.alternatives[0]
    (found,) = fillers.with_alternatives(
        [fillers.Cloze(1, ITEMS[0], {"zzz": 3, best.text.lower(): 1})]
    )
    unknown, shared, *untyped = found.words()
    assert (unknown.people, unknown.model, shared.people) == (0.75, None, 0.25)
    assert shared.model == pytest.approx(best.probability, rel=0.05)
    assert {one.people for one in untyped} == {0}


def test_users_text_stays_text_in_latex():
    assert latex.escape(r"[a_b] 5% \x{} --") == r"{[}a\_b{]} 5\% \textbackslash{}x\{\} -{}-"


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Glyph")  # the PDF's font has no Chinese
def test_the_papers_files_open_and_compile(tmp_path):
    study.create(items=[replace(one, columns=(("step", f"step {one.id}"),)) for one in ITEMS])
    study.upload(ODD, -SCORES["poor"])
    study.upload(AWKWARD, SCORES["poor"] + SCORES["good"])
    for at, name in enumerate(LONG):
        study.upload(name, (SCORES["poor"] - at * SCORES["good"]) * 10.0 ** (6 * at - 9))
    zipfile.ZipFile(io.BytesIO(saved(by="condition")["paper.zip"]())).extractall(tmp_path)
    texts = list(ElementTree.parse(tmp_path / "agreement.svg").getroot().itertext())
    assert {"people", "good", ODD, AWKWARD} <= set(texts)
    assert "Anna" not in "".join(path.read_text("latin-1") for path in tmp_path.glob("*.*"))

    if not shutil.which("pdflatex"):
        needs.missing("pdflatex", "install TeX Live, with booktabs and natbib")
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,graphicx,natbib}\begin{document}"
        r"\input{methods}\input{tables}\includegraphics{agreement}"
        r"\bibliographystyle{plainnat}\bibliography{references}\end{document}"
    )
    compile_it = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    for command in (compile_it, ["bibtex", "paper"], compile_it, compile_it):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
        assert done.returncode == 0, done.stdout.decode("latin-1")[-1500:]
    assert b"undefined" not in done.stdout

    (tmp_path / "many.tex").write_text(saved(by="step")["tables.tex"]())
    for options in ("10pt", "11pt,twocolumn", "12pt"):
        (tmp_path / "paper.tex").write_text(
            rf"\documentclass[{options}]{{article}}\usepackage{{booktabs}}\begin{{document}}Text"
            r"\input{tables}\clearpage\input{many}\end{document}"
        )
        done = subprocess.run(compile_it, cwd=tmp_path, capture_output=True, check=True)
        assert not re.findall(rb"(?:Overfull|Float too large).*", done.stdout), options
