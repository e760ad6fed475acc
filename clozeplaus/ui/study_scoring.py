# FORWARD: use clozeplaus.ui.studies.models.show_scoring(study)
from clozeplaus.studies import manage
from clozeplaus.ui.studies import models


def show(study: str) -> bool:
    return models.show_scoring(manage.find(study))
