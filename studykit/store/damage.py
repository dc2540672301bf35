"""Putting a damaged database out of harm's way."""

from datetime import datetime
from pathlib import Path
from tempfile import mkdtemp

from studykit.errors import DamagedError
from studykit.store import backups


def had_history(database: Path) -> bool:
    """Whether an empty file must once have been more than that."""
    log = database.with_name(f"{database.name}-wal")
    return (log.is_file() and log.stat().st_size > 0) or bool(backups.listed(database.parent))


def set_aside(database: Path, reason: str) -> DamagedError:
    """Move the file and its log to a folder of their own, and return the error that says what to do."""
    home = database.parent
    try:
        (home / "damaged").mkdir(exist_ok=True)
        place = Path(mkdtemp(prefix=f"{datetime.now():%Y-%m-%d}-", dir=home / "damaged"))
        for path in sorted(home.glob(f"{database.name}*")):
            path.rename(place / path.name)
        fate = f"It has been moved to {place}, and your deck files are untouched."
    except OSError as error:
        fate = f"It could not be set aside ({error.strerror}): close other copies of studykit."
    backup = backups.latest_good(home)
    if backup is None:
        advice = "There is no backup here. Restore one from elsewhere, or run studykit again to start afresh."
    else:
        if backup.name.endswith("-auto.zip") and not database.exists():
            # Under this name it is safe from rotation, should the learner start afresh.
            backup = backup.rename(backup.with_name(backup.name.replace("-auto", "-before-damage")))
        advice = f'To bring back the latest good backup, run: studykit restore "{backup}"'
    return DamagedError(f"The database {database} is damaged ({reason}). {fate} {advice}")
