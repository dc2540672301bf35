"""Small JSON values kept by name: settings, an exam plan, a mock exam in progress."""

import json
from typing import Any

from studykit.store import sql
from studykit.store.database import Database


class State:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, key: str, default: Any = None) -> Any:
        value = self._database.value(sql.STATE, key)
        try:
            return default if value is None else json.loads(value)
        except ValueError as error:
            raise self._database.explain(error) from error

    def set(self, key: str, value: Any) -> None:
        """On disk when this returns. None removes the key."""
        if value is None:
            self._database.run(sql.CLEAR_STATE, key)
        else:
            self._database.run(sql.SET_STATE, key, json.dumps(value, allow_nan=False))
