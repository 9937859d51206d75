"""The apps that may use memory, a record of what they read, and the servers whose tools the model may use."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

from assistant.errors import InputError
from assistant.store.database import Database
from assistant.store.records import Clock, Hit, columns

_LONGEST_NAME = 60


@dataclass(frozen=True)
class App:
    id: int
    space_id: int
    active: bool
    writes: bool
    reads_chats: bool
    reads_documents: bool
    reads_lists: bool  # Also covers the event log.
    categories: str
    name: str

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset(filter(None, self.categories.split(",")))


class Read(NamedTuple):
    at: float
    fact_id: int | None
    message_id: int | None
    page_id: int | None


@dataclass(frozen=True)
class Server:
    id: int
    active: bool
    name: str
    command: tuple[str, ...]


@dataclass(frozen=True)
class ServerTool:
    id: int
    server_id: int
    trusted: bool
    changed: bool
    name: str
    description: str
    parameters: str  # JSON Schema


class Apps:
    def __init__(self, db: Database, clock: Clock) -> None:
        self._db, self._clock = db, clock

    def all(self) -> list[App]:
        return [App(*row) for row in self._db.rows(f"SELECT {columns(App, 'apps')} FROM apps ORDER BY id")]

    def find(self, name: str) -> App | None:
        return next((app for app in self.all() if app.name.casefold() == name.strip().casefold()), None)

    def allow(self, name: str, **values: Any) -> None:
        with self._db.transaction("connections"):
            if known := self.find(name):
                self._db.set_columns("apps", known.id, active=True, **values)
            else:
                self._db.insert("apps", name=_checked(name), active=True, **values)

    def revoke(self, name: str, *, remove: bool = False) -> None:
        with self._db.transaction("connections"):
            if not (app := self.find(name)):
                raise InputError(f"No app is called “{name[:_LONGEST_NAME]}”; run `tuckaway connections` to list them.")
            self._db.write(
                "DELETE FROM apps WHERE id = ?" if remove else "UPDATE apps SET active = 0 WHERE id = ?", app.id
            )

    def note_reads(self, app: App, hits: Iterable[Hit]) -> None:
        """Records that the app read these hits. Keeps one row for each, with the time of the latest read."""
        with self._db.transaction("connections"):
            for hit in hits:
                column = {"fact": "fact_id", "document": "page_id"}.get(hit.kind, "message_id")
                self._db.write(f"DELETE FROM app_reads WHERE app_id = ? AND {column} = ?", app.id, hit.id)
                self._db.insert("app_reads", app_id=app.id, at=self._clock(), **{column: hit.id})

    def reads_of(self, app: App, limit: int) -> list[Read]:
        listed = "SELECT at, fact_id, message_id, page_id FROM app_reads WHERE app_id = ? ORDER BY rowid DESC LIMIT ?"
        return [Read(*row) for row in self._db.rows(listed, app.id, limit)]


class Servers:
    def __init__(self, db: Database) -> None:
        self._db = db

    def all(self) -> list[Server]:
        rows = self._db.rows("SELECT id, active, name, command FROM servers ORDER BY id")
        return [Server(each, active, name, tuple(json.loads(command))) for each, active, name, command in rows]

    def named(self, name: str) -> Server:
        for server in self.all():
            if server.name.casefold() == name.strip().casefold():
                return server
        raise InputError(f"No server is called “{name[:_LONGEST_NAME]}”; run `tuckaway connections` to list them.")

    def environment_of(self, server: Server) -> dict[str, str]:
        return json.loads(self._db.value("SELECT environment FROM servers WHERE id = ?", server.id) or "{}")

    def add(self, name: str, command: list[str], environment: dict[str, str]) -> Server:
        """Adds a server. It replaces any of the same name, whose tools' trust is not carried over."""
        name = _checked(name)
        with self._db.transaction("connections"):
            for server in (each for each in self.all() if each.name.casefold() == name.casefold()):
                self.delete(server)
            values = {"command": json.dumps(command), "environment": json.dumps(environment)}
            return Server(self._db.insert("servers", name=name, active=True, **values), True, name, tuple(command))

    def set_active(self, server: Server, active: bool) -> None:
        with self._db.transaction("connections"):
            self._db.set_columns("servers", server.id, active=active)

    def delete(self, server: Server) -> None:
        with self._db.transaction("connections"):
            self._db.write("DELETE FROM servers WHERE id = ?", server.id)

    def tools(self) -> list[ServerTool]:
        """The tools of the active servers."""
        listed = (
            f"SELECT {columns(ServerTool, 'server_tools')} FROM server_tools JOIN servers ON servers.id = server_id"
        )
        return [ServerTool(*row) for row in self._db.rows(f"{listed} WHERE active ORDER BY server_tools.id")]

    def set_tools(self, server: Server, offered: list[tuple[str, str, str]]) -> None:
        """Replaces a server's tools with `offered` (name, description, parameters). A changed tool loses its trust."""
        with self._db.transaction("connections"):
            known: dict[str, int] = dict(
                self._db.rows("SELECT name, id FROM server_tools WHERE server_id = ?", server.id)
            )
            for name, description, parameters in offered if self.all().count(server) else []:
                if tool_id := known.pop(name, None):
                    changed = "trusted = 0, changed = 1, description = ?2, parameters = ?3"
                    differs = "id = ?1 AND (description != ?2 OR parameters != ?3)"
                    self._db.write(
                        f"UPDATE server_tools SET {changed} WHERE {differs}", tool_id, description, parameters
                    )
                else:
                    values = {"name": name, "description": description, "parameters": parameters}
                    self._db.insert("server_tools", server_id=server.id, **values)
            for tool_id in known.values():
                self._db.write("DELETE FROM server_tools WHERE id = ?", tool_id)

    def approve(self, tool: ServerTool, *, always: bool) -> None:
        """Approves a tool, and with `always` trusts it. Does nothing if it has changed since the user was shown it."""
        with self._db.transaction("connections"):
            same = "id = ? AND description = ? AND parameters = ?"
            approved = f"UPDATE server_tools SET trusted = ?, changed = 0 WHERE {same}"
            self._db.write(approved, always, tool.id, tool.description, tool.parameters)


def _checked(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or name.startswith("-"):
        raise InputError(f"Give it a name of 1 to {_LONGEST_NAME} ordinary characters.")
    return name
