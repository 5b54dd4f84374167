"""A throwaway certificate authority for servers and clients on loopback."""

from __future__ import annotations

import contextlib
import datetime
import ipaddress
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from .._base.libraries import require

with contextlib.suppress(ImportError):  # Authority reports a missing package.
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec
    from cryptography.x509.oid import NameOID


class Authority:
    def __init__(self, folder: Path) -> None:
        require("cryptography")
        self.folder = folder
        self.path = folder / "ca.crt"
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "test-ca")])
        signs_certificates = x509.KeyUsage(True, False, False, False, False, True, True, False, False)
        self._write(self.path, self._name, self._key, [x509.BasicConstraints(True, None), signs_certificates])

    def issue(self, name: str, groups: Iterable[str] = ()) -> tuple[Path, Path]:
        """Return the paths of a certificate and its key, good for a client and for a loopback server."""
        key = ec.generate_private_key(ec.SECP256R1())
        subject = x509.Name(
            [x509.NameAttribute(NameOID.COMMON_NAME, name)]
            + [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups]
        )
        hosts = [x509.DNSName("localhost"), x509.IPAddress(ipaddress.ip_address("127.0.0.1"))]
        certificate_path, key_path = self.folder / f"{name}.crt", self.folder / f"{name}.key"
        self._write(certificate_path, subject, key, [x509.SubjectAlternativeName(hosts)])
        key_path.write_bytes(
            key.private_bytes(
                serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL, serialization.NoEncryption()
            )
        )
        return certificate_path, key_path

    def _write(self, path: Path, subject: Any, key: Any, extensions: list[Any]) -> None:
        now = datetime.datetime.now(datetime.timezone.utc)
        builder = x509.CertificateBuilder(
            self._name,
            subject,
            key.public_key(),
            x509.random_serial_number(),
            now - datetime.timedelta(days=1),
            now + datetime.timedelta(days=7),
        )
        identifiers = [
            x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
            x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()),
        ]
        for extension in extensions + identifiers:
            builder = builder.add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        path.write_bytes(builder.sign(self._key, hashes.SHA256()).public_bytes(serialization.Encoding.PEM))
