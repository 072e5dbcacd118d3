"""Getting an embedding model at install time."""

import os
import tempfile
from collections.abc import Callable

from tideover.base import files
from tideover.base.home import home
from tideover.embedding import places, token_table

DEFAULT = "minishlab/potion-base-8M"
TEACHER = "Xenova/all-MiniLM-L6-v2"
DISTILLED = f"distilled from {TEACHER}"
_MODEL_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def fetch_model(report: Callable[[str], None]) -> None:
    """Put a model in place, or say why search goes by words alone. This never raises."""
    if places.switched_off():
        report("No embedding model, as TIDEOVER_MODEL is none: search goes by words alone.")
        return
    wanted = places.named_folder() or places.named_model() or DEFAULT
    present = token_table.load()
    if present and present.folder != home("model"):
        present = None  # hooks may not see TIDEOVER_MODEL, so a prepared folder is copied too
    if present and present.name == wanted:
        report(f"The embedding model is in place: {present.name}.")
        return
    if present and present.name != DISTILLED and not places.named_model():
        report(f"The embedding model chosen earlier stays: {present.name}.")
        return
    kept, present = present.name if present else "", None  # Windows cannot move an open file
    if _attempt(wanted, _copy, report):
        return
    if kept:
        report(f"The embedding model stays as it was: {kept}.")
        return
    if wanted == DEFAULT:
        report(f"Making a model from {TEACHER} instead: 23 MB, and up to a minute.")
        if _attempt(DISTILLED, _distil, report):
            return
    report("Search goes by words alone for now. Run `tideover install` again to add a model.")


def adopt_named_folder() -> None:
    """Take up a model folder that was named after the install. No network is used."""
    folder, present = places.named_folder(), token_table.load()
    if folder and not (present and folder in (present.name, present.folder)):
        del present
        _copy(folder, "")


def _attempt(name: str, get: Callable[[str, str], None], report: Callable[[str], None]) -> bool:
    from tideover.embedding import hub

    try:
        files.make_private_folder(home())
        with tempfile.TemporaryDirectory(prefix=".download-", dir=home()) as scratch:
            get(name, scratch)
    except Exception as error:  # noqa: BLE001  the install goes on without a model
        report(f"Could not get the embedding model {name}: {hub.reason(error)}.")
        return False
    report(f"The embedding model is ready: {name}.")
    return True


def _copy(name: str, scratch: str) -> None:
    from tideover.embedding import bulk, hub, prepare

    local = os.path.isdir(name) or name.startswith((".", "~")) or os.path.isabs(name)
    for each in () if local else _MODEL_FILES:
        hub.download(name, each, scratch)
    prepare.prepare(bulk.load(name if local else scratch), name, home("model"))
    if local and (words := files.read_if_present(os.path.join(name, places.VOCABULARY_FILE))):
        files.write_atomically(home(places.VOCABULARY_FILE), words)


def _distil(name: str, scratch: str) -> None:
    from tokenizers import Tokenizer

    from tideover.embedding import distil, hub, prepare

    tokenizer = Tokenizer.from_file(hub.download(TEACHER, "tokenizer.json", scratch))
    teacher = distil.onnx_teacher(hub.download(TEACHER, "onnx/model_quantized.onnx", scratch))
    prepare.prepare(distil.distil(teacher, tokenizer), name, home("model"))
