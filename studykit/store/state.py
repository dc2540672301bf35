"""Small JSON values kept by name: settings, an exam plan, a mock exam in progress."""

import json
from typing import Any

from sqlalchemy import delete, insert, select

from studykit.store.database import Database
from studykit.store.tables import state


class State:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str, default: Any = None) -> Any:
        value = self._database.scalar(select(state.c.value).where(state.c.key == key))
        return default if value is None else json.loads(value)

    def set(self, key: str, value: Any) -> None:
        """On disk when this returns. None removes the key."""
        if value is None:
            self._database.execute(delete(state).where(state.c.key == key))
        else:
            self._database.execute(
                insert(state).prefix_with("OR REPLACE").values(key=key, value=json.dumps(value))
            )
