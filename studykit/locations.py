"""Where the learner's data and the bundled decks are."""

import os
from pathlib import Path


def default_home() -> Path:
    if home := os.environ.get("STUDYKIT_HOME"):
        return Path(home).expanduser()
    from platformdirs import user_data_path

    return user_data_path("studykit", appauthor=False)


def bundled_decks() -> Path:
    """A wheel carries the decks inside the package; a checkout keeps them beside it."""
    package = Path(__file__).parent
    return package / "decks" if (package / "decks").is_dir() else package.parent / "decks"
