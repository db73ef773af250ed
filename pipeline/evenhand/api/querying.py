"""Questions to an archive, and what keeps their answers quick and complete."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evenhand.api.arguments import Location

if TYPE_CHECKING:
    import pyarrow as pa

    from evenhand.archive.roster import Roster


def query(sql: str, archive: Location) -> pa.Table:
    """Run one read-only DuckDB statement on an archive's views. `.to_pandas()` or `.to_pylist()` reads the rows."""
    from evenhand.archive.sql.session import Session
    from evenhand.storage.store import open_store

    with Session(open_store(archive)) as session:
        return session.query(sql)


def update_index(archive: Location, *, rebuild: bool = False) -> int:
    """The number of entries in the log."""
    from evenhand.archive import index
    from evenhand.storage.store import open_store

    return (index.rebuild if rebuild else index.refresh)(open_store(archive))


def record_roster(fleet_file: Location) -> Roster:
    from evenhand.fleet import overview
    from evenhand.fleet.file import load_fleet

    fleet = load_fleet(fleet_file)
    return overview.record_roster(
        fleet, overview.registry_of_the_environment() if fleet.uses_registry else None
    )


def check_fleet(fleet_file: Location) -> None:
    from evenhand.fleet import checking
    from evenhand.fleet.file import load_fleet

    checking.check_fleet(load_fleet(fleet_file))


def build_site(archive: Location, out: Location | None = None) -> str:
    """The address of the fleet page."""
    from evenhand.fleet.site.build import build
    from evenhand.storage.store import open_store

    return build(open_store(archive), None if out is None else open_store(out))
