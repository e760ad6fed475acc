"""Make clozeplaus/text/words.txt.gz, the words that English writes in lower case.

    python benchmarks/word_list.py /usr/share/dict/{american,british}-english

The word lists are SCOWL's, from Debian's wamerican and wbritish. The two lists below are
model-labelled, from the words that SCOWL has both with and without a capital.
"""

import gzip
import sys
from pathlib import Path

TARGET = Path(__file__).parents[1] / "clozeplaus" / "text" / "words.txt.gz"
# Their lower-case sense is too rare to be the one meant.
NAMES = """
afghan amazon anchorage android antarctic arctic august barney bible billy bobby bonnie brad
catholic chad christian coke congress democrat dick drake ford french god google harry holocaust
hogan intel japan jimmy john josh ken khan lee macintosh maria martian martin matt mecca mickey
mike morocco nelson newton noel oxford peter peters protestant randy republican rick roger roman
sally shanghai smith sonny soviet superman ted terry thanksgiving tom tony troy trump twitter
victor wales warren welsh yahoo zen
"""
# As often names as words.
EITHER = """
amber apple bill bob buffalo canon carol chile china chrome dawn dean dell earth excel explorer
frank grace heather holly jack jaguar java jay jeep jersey kindle march mark mars mason max may
mercury nick outlook pat phoenix polish python queens rob robin ruby safari sandy sue turkey
windows word zoom
"""


def main(*lists: str) -> None:
    listed = {word for path in lists for word in Path(path).read_text("utf-8").split()}
    common = {word for word in listed if word.isalpha() and word.islower()} - set(NAMES.split())
    either = set(EITHER.split())
    words = [word.capitalize() if word in either else word for word in sorted(common)]
    TARGET.write_bytes(gzip.compress("\n".join(words).encode(), mtime=0))
    print(f"{len(words):,} words")


if __name__ == "__main__":
    main(*sys.argv[1:])
