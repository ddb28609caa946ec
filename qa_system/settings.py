"""Settings, from arguments, then AGRIQA_* variables, then defaults (docs/settings.md)."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from platformdirs import user_cache_path, user_data_path
from pydantic import Field, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from components.errors import InputError
from components.record import MAX_QUESTION_CHARS

if TYPE_CHECKING:
    from indexing.index import QdrantServer

DEFAULT_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="AGRIQA_", env_ignore_empty=True, frozen=True)

    home: Path = Field(default_factory=lambda: user_data_path("agriqa"))
    cache: Path = Field(default_factory=lambda: user_cache_path("agriqa"))
    encoder: str = DEFAULT_ENCODER
    extractor: Literal["crf", "pointer"] = "crf"
    database_url: str | None = Field(default=None, repr=False)
    qdrant_url: str | None = Field(default=None, pattern="^https?://")
    qdrant_api_key: str | None = Field(default=None, repr=False, pattern="^[!-~]+$")
    qdrant_alias: str = Field(default="agriqa", pattern="^[A-Za-z0-9_-]{1,64}$")
    qdrant_shards: int = Field(default=1, gt=0)
    qdrant_replicas: int = Field(default=1, gt=0)
    lexicon: Path | None = None
    country: str = ""
    threshold: float | None = Field(default=None, gt=0, lt=1)
    emergency_phone: str = "112 (India), 120 (China)"
    crisis_phone: str = "14416 (India), 12356 (China)"
    token: str | None = Field(default=None, repr=False)
    rate_limit: int = Field(default=120_000, gt=0)
    max_pending: int = Field(default=256, gt=0)
    max_batch: int = Field(default=1_000, gt=0)
    max_body_bytes: int = Field(default=10_000_000, gt=0)
    max_question_chars: int = Field(default=MAX_QUESTION_CHARS, gt=0, le=MAX_QUESTION_CHARS)
    speech_model: str = "openai/whisper-small"
    speech_languages: str = Field(default="en,hi,zh", pattern=r"^ *[a-z]{2,3}( *, *[a-z]{2,3})* *$")
    max_upload_bytes: int = Field(default=20_000_000, gt=0)
    max_photo_pixels: int = Field(default=65_000_000, gt=0)
    max_audio_seconds: int = Field(default=60, gt=0)

    @staticmethod
    def load(**given: Any) -> "Settings":
        """A value of None counts as not given."""
        try:
            return Settings(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            raise InputError(f"The setting {name} (AGRIQA_{name.upper()}) cannot be used: {problem['msg']}.") from error

    @property
    def qdrant(self) -> "QdrantServer | None":
        from indexing.index import QdrantServer

        if self.qdrant_url is None:
            return None
        return QdrantServer(
            self.qdrant_url, self.qdrant_api_key, self.qdrant_alias, self.qdrant_shards, self.qdrant_replicas
        )

    @property
    def countries(self) -> list[str]:
        return [name.strip() for name in self.country.split(",") if name.strip()]
