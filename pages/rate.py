"""Rate: what do I rate next, and how far am I?"""

from clozeplaus.ui.rate import card, entry

if link := entry.from_address():
    card.show(link)
