"""Where a Hugging Face model's files are. Finding out imports no torch."""

import os
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from famulus_pipeline.project.errors import FamulusError, InputError
from famulus_pipeline.project.folder import Project
from famulus_pipeline.project.hashing import short_id

DEFAULT_MODEL = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"

_TOKENIZER_FILES = ["*.json", "*.model", "*.txt"]
#: In order of preference. A repository often has the same weights in several formats.
_WEIGHT_FILES = ["model*.safetensors", "pytorch_model*.bin"]


def has_extra() -> bool:
    """Whether the libraries that the models need are installed."""
    return bool(find_spec("torch") and find_spec("transformers"))


def check_extra() -> None:
    """Refuse to go on without the libraries that the models need."""
    if not has_extra():
        raise InputError(
            "nli needs an extra. In a clone: uv sync --extra nli, or uv tool install '.[nli]'"
        )


def own_folder(project: Project, model: str) -> Path | None:
    """The folder that ``model`` names, if it is one and not a name on the hub."""
    return folder if (folder := project.path(model)).is_dir() else None


def folder_version(folder: Path) -> str:
    """Changes when a model is saved over this one."""
    files = {file.name: file.stat() for file in folder.glob("[!.]*") if file.is_file()}
    return short_id({name: (stat.st_size, stat.st_mtime) for name, stat in files.items()})


def converted_folder(project: Project, model: str, revision: str) -> Path:
    """Where the 8-bit form of a model is kept. That of one from the hub serves all projects."""
    if not own_folder(project, model):
        from huggingface_hub import cached_assets_path

        with suppress(OSError):  # The hub's cache may be an administrator's.
            if os.access(shared := cached_assets_path("famulus-logic", "int8", revision), os.W_OK):
                return shared
    return project.state / "models" / revision


def fetch(project: Project, model: str, needs: str = "config.json") -> tuple[Path, str]:
    """The model's folder and revision. The hub is asked only for a model that is not on disk.

    Another program may have fetched just a part of it, so the file ``needs`` must be there too.
    """
    if folder := own_folder(project, model):
        return folder, folder_version(folder)
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        if isinstance(config := try_to_load_from_cache(model, needs), str):
            folder = Path(config).parent
            if _has_weights(folder) and any(folder.glob("tokenizer*")):
                return folder, folder.name
        for weights in _WEIGHT_FILES:
            # A sentence-transformers model has further layers in numbered folders.
            wanted = [*_TOKENIZER_FILES, weights, f"[0-9]_*/{weights}"]
            folder = Path(snapshot_download(model, allow_patterns=wanted))
            if _has_weights(folder):
                return folder, folder.name
    # The hub's client passes on the errors of whichever HTTP library it is built on.
    except Exception as error:
        raise FamulusError(
            f"Cannot download the model {model} ({type(error).__name__}). "
            "Check its name and the connection, or name a folder that holds it."
        ) from error
    raise InputError(f"The model {model} has no PyTorch weights. Choose another.")


def _has_weights(folder: Path) -> bool:
    return any(any(folder.glob(weights)) for weights in _WEIGHT_FILES)
