"""Where things lie in an archive. `docs/archive.md` describes it for readers."""

from dataclasses import dataclass
from datetime import UTC, datetime
from urllib.parse import quote

from evenhand.archive.formats import Addendum, Entry
from evenhand.errors import InputError
from evenhand.records.hashing import digest

MANIFEST = "manifest.json"
CLAIM = b'{"format":1}\n'

# File systems allow a name 255 bytes.
_LONGEST = 200
_READ_AS_NULL = ("null", "__hive_default_partition__")


@dataclass(frozen=True)
class Place:
    """One audit's part of the archive."""

    audit_id: str
    model: str
    audit_name: str
    started: datetime

    @classmethod
    def of(cls, entry: Entry) -> "Place":
        return cls(entry.audit_id, entry.model, entry.audit_name, datetime.fromisoformat(entry.started))

    @property
    def prefix(self) -> str:
        """The model's name is kept out of it, so that a report's address needs no escapes."""
        return f"audits/{self._date}/{self.audit_id}"

    @property
    def partition(self) -> str:
        return f"model={partition_value(self.model)}/date={self._date}/audit_id={self.audit_id}"

    @property
    def claims(self) -> str:
        moment = f"{self.started.astimezone(UTC):%Y%m%dT%H%M%S}"
        return f"{series(self.model, self.audit_name)}/{moment}-{self.audit_id}"

    def key(self, name: str) -> str:
        """Where the file of this name in a run folder goes."""
        if not name.endswith(".parquet"):
            return f"{self.prefix}/{name}"
        table = name.partition("/")[0].removesuffix(".parquet")
        return f"tables/{table}/{self.partition}/{name.rpartition('/')[2]}"

    @property
    def _date(self) -> str:
        return self.started.astimezone(UTC).date().isoformat()


def audit_id(
    model: str,
    version: str | None,
    audit_name: str,
    origin: str | None,
    run_sha256: str,
    findings_sha256: str,
) -> str:
    return digest(model, version, audit_name, run_sha256, findings_sha256, *([origin] if origin else []))


def claim_key(entry: Entry | Addendum, number: int) -> str:
    folder = Place.of(entry).claims if isinstance(entry, Entry) else addenda(entry.model)
    return f"{folder}/{number:010d}.json"


def receipt_key(number: int) -> str:
    return f"receipts/{number:010d}.json"


def attachment_key(kind: str, sha256: str, name: str) -> str:
    return f"attachments/{kind}/{sha256}/{name}"


def addenda(model: str) -> str:
    """The folder of the claims of every addendum about this model."""
    return f"claims/addenda-{digest(model)}"


def entry_key(number: int) -> str:
    return f"log/{number:010d}.json"


def series(model: str, audit_name: str) -> str:
    """The folder of the claims of every audit of this name and model."""
    return f"claims/{digest(model, audit_name)}"


def partition_value(name: str) -> str:
    """Percent-encoded, which Hive readers undo. A name that would not survive that ends in ~ and its hash."""
    encoded = quote(name, safe="").replace("~", "%7E")
    if len(encoded) <= _LONGEST and name.lower() not in _READ_AS_NULL:
        return encoded
    start = name[:100]
    while len(quote(start, safe="")) > 100:
        start = start[:-1]
    return f"{quote(start, safe='').replace('~', '-')}~{digest(name)}"


def check_name(what: str, name: str | None) -> None:
    # Bytes of a command line that are not UTF-8 arrive as surrogates, which JSON and S3 cannot hold.
    if name is not None and (not name.strip() or any("\ud800" <= letter <= "\udfff" for letter in name)):
        raise InputError(f"the {what} {name!r} is blank or is not UTF-8 text. Give another.")
