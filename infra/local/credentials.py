"""The stack's passwords and tokens: generated once, readable only by their owner.

`python -m infra.local.credentials FILE` writes them without starting anything, for Compose.
"""

import base64
import secrets
import sys
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from infra.local.services import StackError

_PREFIX = "EVENHAND_"


def _token() -> str:
    # Hexadecimal needs no quoting in a URL, JSON or a shell.
    return secrets.token_hex(32)


@dataclass(frozen=True, repr=False)
class Credentials:
    s3_key_id: str = field(default_factory=lambda: secrets.token_hex(10).upper())
    s3_secret: str = field(default_factory=_token)
    ray_token: str = field(default_factory=_token)
    airflow_password: str = field(default_factory=lambda: secrets.token_hex(12))
    jwt_secret: str = field(default_factory=_token)
    fernet_key: str = field(
        default_factory=lambda: base64.urlsafe_b64encode(secrets.token_bytes(32)).decode()
    )
    webhook_secret: str = field(default_factory=_token)
    postgres_password: str = field(default_factory=_token)


def load(file: Path) -> Credentials:
    """Generates those that the file lacks."""
    stored = read_variables(file)
    names = {own.name: _PREFIX + own.name.upper() for own in fields(Credentials)}
    credentials = Credentials(**{own: stored[name] for own, name in names.items() if stored.get(name)})
    complete = stored | {names[own]: value for own, value in asdict(credentials).items()}
    if complete != stored:
        write_private(file, "".join(f"{name}={value}\n" for name, value in complete.items()))
    return credentials


def read_variables(file: Path) -> dict[str, str]:
    """Lines of NAME=value, as in Compose's env_file. An absent file has none."""
    variables = {}
    for number, line in enumerate(file.read_text().splitlines() if file.exists() else [], 1):
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        name, equals, value = (part.strip() for part in line.strip().removeprefix("export ").partition("="))
        if not equals or not name.isidentifier():
            # The line may be a secret, so it is not quoted.
            raise StackError(f"{file}:{number}: this line is not NAME=value.")
        quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "'\""
        variables[name] = value[1:-1] if quoted else value
    return variables


def write_private(file: Path, text: str) -> None:
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.touch(mode=0o600)
    file.chmod(0o600)
    file.write_text(text)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python -m infra.local.credentials FILE")
    load(Path(sys.argv[1]))
