"""Where the model and the vocabulary are kept."""

import os

from tideover.base.home import home

TABLE_FILE = "tokens.db"
VOCABULARY_FILE = "vocabulary.json"


def named_model() -> str:
    """Return the model or folder that the user asked for; empty for the default."""
    return os.environ.get("TIDEOVER_MODEL", "").strip()


def switched_off() -> bool:
    return named_model().lower() == "none"


def named_folder() -> str:
    """Return the folder that `TIDEOVER_MODEL` names, if it names one."""
    path = os.path.expanduser(named_model())
    return os.path.abspath(path) if not switched_off() and os.path.isdir(path) else ""


def model_folder() -> str:
    """Return the folder of the model to use. One that is prepared already is used in place."""
    named = named_folder()
    return named if named and os.path.exists(os.path.join(named, TABLE_FILE)) else home("model")


def vocabulary_file() -> str:
    """Return the path of tiktoken's vocabulary, which a prepared model's folder may carry."""
    carried = os.path.join(model_folder(), VOCABULARY_FILE)
    return carried if os.path.exists(carried) else home(VOCABULARY_FILE)
