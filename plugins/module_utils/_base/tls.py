"""A TLS client's trust and key."""

from __future__ import annotations

import contextlib
import ssl

from .errors import Failure
from .files import fleeting_file


def client_context(verify: bool, authority: bytes | None, certificate_and_key: bytes | None) -> ssl.SSLContext:
    """Without `authority`, the system's are trusted. All are PEM text, so that a key need not be on disk."""
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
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
