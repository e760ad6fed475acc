"""Hide the ensemble of a study that has one model with a head. Its scores stay stored."""

from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    # Only the name of a model with no head holds a colon.
    op.execute(
        """
        INSERT INTO study_models (study_id, model, role, position)
        SELECT study_id, 'ensemble', 'hidden', 0 FROM study_models
        GROUP BY study_id
        HAVING COUNT(CASE WHEN role = 'chosen' AND model = REPLACE(model, ':', '') THEN 1 END) = 1
           AND COUNT(CASE WHEN model = 'ensemble' THEN 1 END) = 0
        """
    )
