"""What a deployment chooses."""

from dataclasses import dataclass, field
from pathlib import Path

MESSAGE_CHARACTERS = 4_000
BODY_BYTES = 64_000  # room for the longest message, with every character escaped
PROMPT_TOKENS = 3_000  # instructions, memories and history together, at 4 characters a token
NOTE_CHARACTERS = 4_400  # the most of that which memories may take


class SetupError(Exception):
    """The service cannot start. The message says what to change."""


@dataclass(frozen=True)
class Settings:
    secret: str = field(repr=False)
    data: Path = Path("data")  # the folder for SQLite's files
    database_url: str | None = field(default=None, repr=False)  # Postgres, in place of those
    model_seconds: float = 60  # for one reply, and again for learning from one message

    def __post_init__(self) -> None:
        if len(self.secret.encode()) < 32:
            raise SetupError(
                "SERVICE_SECRET must have at least 32 characters, or it can be guessed."
            )
        if self.database_url and not self.database_url.startswith(("postgresql://", "postgres://")):
            raise SetupError("DATABASE_URL must start with postgresql://. Unset it to use SQLite.")
        if not self.model_seconds > 0:
            raise SetupError("MODEL_SECONDS must be more than 0.")
