"""Room: which items shall the audience rate?"""

from clozeplaus.ui import access
from clozeplaus.ui.room import starting

access.require_lead()
starting.set_up_room()
