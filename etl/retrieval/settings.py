"""The config file's [recall] section."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict


class RecallSettings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    semantic: bool | None = None
    """Whether to use embeddings. Unset: whenever the extra and the model are already there."""
    model: Path | None = None
    """A folder with model.onnx and tokenizer.json, in place of the hub's model."""
