"""A stack's options. They are kept in its folder, so a restart needs none and the addresses stay."""

import json
import os
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from infra.local.services import LOOPBACK, StackError

CHECKOUT = Path(__file__).resolve().parents[2]
BUCKET = "evenhand"

_FILE = "settings.json"


def _real_gpus() -> int:
    return len(list(Path("/dev").glob("nvidia[0-9]*")))


@dataclass(frozen=True)
class Settings:
    fleet: str = str(CHECKOUT / "examples" / "fleet" / "fleet.yaml")
    cpus: int = os.cpu_count() or 2
    gpus: int = field(default_factory=_real_gpus)
    airflow_port: int = 8080
    airflow_task_port: int = 8081
    mlflow_port: int = 5050
    ray_port: int = 6379
    ray_dashboard_port: int = 8265
    s3_port: int = 8333

    def url(self, name: str) -> str:
        """Of airflow, mlflow, ray_dashboard or s3."""
        return f"http://{LOOPBACK}:{getattr(self, f'{name}_port')}"


def load(folder: Path) -> Settings:
    file = folder / _FILE
    try:
        stored: dict[str, Any] = json.loads(file.read_text()) if file.exists() else {}
        return Settings(**stored)
    except (ValueError, TypeError):
        raise StackError(f"{file} is damaged. Delete it, and give the stack's options again.") from None


def save(settings: Settings, folder: Path) -> None:
    (folder / _FILE).write_text(json.dumps(asdict(settings), indent=1))
