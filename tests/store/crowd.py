"""Many raters at once while another process imports, for a test and a benchmark."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from clozeplaus.studies import manage
from clozeplaus.studies import raters as invites
from tests.store.tabs import Tab

_IMPORT = """if True:
    import pathlib, sys
    from clozeplaus.formats.items import read_items
    from clozeplaus.studies import manage
    items = read_items(pathlib.Path(sys.argv[2]))
    study = manage.find(sys.argv[1])
    print(flush=True)
    manage.add_items(study, items)"""


@dataclass(frozen=True)
class Save:
    rater: str
    filler_id: int
    value: int
    seconds: float


def rate_during_import(
    study: str, folder: Path, *, raters: int, fillers_each: int, imported: int, pause: float = 0
) -> list[Save]:
    """Every acknowledged rating. Any error that a rater meets is raised.

    Each rater goes on until the import has ended, and until they have rated `fillers_each`.
    """
    rows = [
        {"sentence": f"Fold sheet {n} in ___.", "fillers": list("abcde")} for n in range(imported)
    ]
    file = folder / "items.json"
    file.write_text(json.dumps(rows))

    def sit(name: str) -> list[Save]:
        tab = Tab(invite=tokens[name])
        saves: list[Save] = []
        while (importing := importer.poll() is None) or len(saves) < fillers_each:
            if turn := tab.turn:
                assert turn.filler_id
                value, start = (turn.filler_id + len(name)) % 5 + 1, time.perf_counter()
                # It is refused only where another rater took over an item that they had not begun.
                if tab.press("rate", value=value).kind == "saved":
                    saves.append(Save(name, turn.filler_id, value, time.perf_counter() - start))
                time.sleep(pause)
            elif importing:
                time.sleep(0.5)
                tab.press("open")
            else:
                break
        return saves

    tokens = invites.invite_all(manage.find(study), [f"simulated {n}" for n in range(raters)])
    command = [sys.executable, "-c", _IMPORT, study, str(file)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as importer:
        assert importer.stdout is not None
        importer.stdout.readline()
        with ThreadPoolExecutor(raters) as pool:
            saves = [save for own in pool.map(sit, tokens) for save in own]
    assert importer.returncode == 0
    return saves
