"""A TLS client's trust and key."""

from __future__ import annotations

import base64
import contextlib
import os
import re
import ssl
from collections.abc import Iterable

from .errors import Failure
from .files import fleeting_file

# ssl.VERIFY_X509_PARTIAL_CHAIN, which Python 3.9 does not name.
_PARTIAL_CHAIN = 0x80000
_BLOCK = re.compile(r"(-----BEGIN [A-Z0-9 ]+-----)(.*?)(-----END [A-Z0-9 ]+-----)", re.DOTALL)
_LONG_BASE64 = re.compile(r"[A-Za-z0-9+/= ]{100,}")


def is_pem(value: str) -> bool:
    """Whether `value` is meant as a certificate or a key, whole or not, rather than as a path. Never print it then."""
    if "-----BEGIN" in value or "-----END" in value or "\n" in value.strip():
        return True
    return bool(_LONG_BASE64.fullmatch(value.strip())) and not os.path.exists(value)


def pem_bytes(text: str) -> bytes:
    """PEM text as OpenSSL wants it, also where YAML folded or indented it, or where it is base64 as in a kubeconfig."""
    if "-----" not in text:
        with contextlib.suppress(ValueError):
            text = base64.b64decode(text).decode()
    blocks = [[begin, *body.replace("\\n", " ").split(), end] for begin, body, end in _BLOCK.findall(text)]
    return ("\n".join(line for block in blocks for line in block) or "not PEM").encode(errors="replace")


class _SharedContext(ssl.SSLContext):
    def set_alpn_protocols(self, alpn_protocols: Iterable[str]) -> None:
        """Does nothing. urllib3 calls it for each connection, and OpenSSL would free a list that other threads read."""


def client_context(verify: bool, authority: bytes | None, certificate_and_key: bytes | None) -> ssl.SSLContext:
    """Without `authority`, the system's are trusted. All are PEM text, so that a key need not be on disk."""
    context = _SharedContext(ssl.PROTOCOL_TLS_CLIENT)
    ssl.SSLContext.set_alpn_protocols(context, ["http/1.1"])
    # Like kubectl, trust every certificate that is given, not only a self-signed root.
    context.verify_flags |= _PARTIAL_CHAIN
    if not verify:
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
    elif authority:
        try:
            context.load_verify_locations(cadata=authority.decode("ascii", errors="ignore"))
        except (ssl.SSLError, ValueError):
            raise Failure(
                "The certificate authority (ca_cert, or the kubeconfig's) is not a PEM certificate."
            ) from None
    else:
        context.load_default_certs()
        with contextlib.suppress(ImportError):
            import certifi

            context.load_verify_locations(certifi.where())
    if certificate_and_key:
        try:
            with fleeting_file(certificate_and_key) as (_file, path):
                context.load_cert_chain(path, password="")
        except ssl.SSLError:
            raise Failure("The client certificate and key are not a matching, unencrypted PEM pair.") from None
    return context
