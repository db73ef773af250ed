"""Checks that a webhook delivery came from MLflow, and lately."""

import base64
import hmac
import re
import time
from collections.abc import Mapping

WINDOW_SECONDS = 300


def verify_signature(secret: str, headers: Mapping[str, str], body: bytes) -> bool:
    """MLflow sends `v1,` and the base64 HMAC-SHA256 of `delivery-id.timestamp.body`.

    A replay within the window passes, and does no harm: an event is delivered once.
    """
    lowered = {name.lower(): value for name, value in headers.items()}
    delivery, stamp, signature = (
        lowered.get(f"x-mlflow-{name}", "") for name in ("delivery-id", "timestamp", "signature")
    )
    if not (secret and delivery and (delivery + signature).isascii() and re.fullmatch(r"[0-9]{1,12}", stamp)):
        return False
    if abs(time.time() - int(stamp)) > WINDOW_SECONDS:
        return False
    expected = hmac.digest(secret.encode(), f"{delivery}.{stamp}.".encode() + body, "sha256")
    return hmac.compare_digest(b"v1," + base64.b64encode(expected), signature.encode())
