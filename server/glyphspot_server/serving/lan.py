"""Access from a phone on the LAN. Browsers allow camera access only on HTTPS pages."""

import tempfile
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path

import click
import ifaddr
import segno
import trustme
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from platformdirs import user_data_path

_CERTIFICATE_LIFETIME = timedelta(days=800)  # Apple's devices reject more than 825

_CERTIFICATE_WARNING_HELP = """\
The browser will warn you once, because the certificate is self-signed:
  Safari    Show Details, then "visit this website"
  Chrome    Advanced, then "Proceed"
  Firefox   Advanced, then "Accept the Risk and Continue"
Its SHA-256 fingerprint is {fingerprint}"""


def list_lan_addresses() -> list[str]:
    """Return this machine's IPv4 addresses, with likely home or office networks first."""
    adapters = ifaddr.get_adapters()
    addresses = {IPv4Address(ip.ip) for adapter in adapters for ip in adapter.ips if ip.is_IPv4}
    routable = [str(ip) for ip in sorted(addresses) if not (ip.is_loopback or ip.is_link_local)]
    # 172.16.0.0/12 is usually a container bridge.
    return sorted(routable, key=lambda ip: (not ip.startswith("192.168."), ip.startswith("172.")))


def load_or_create_certificate(address: str) -> Path:
    """Return the path of a PEM file with the private key and certificate for `address`.

    The file is reused between runs, so that a browser warns only once.
    """
    data_directory = user_data_path("glyphspot", ensure_exists=True)
    path = data_directory / f"{address}.pem"
    if not path.exists() or _load_certificate(path).not_valid_after_utc < datetime.now(UTC):
        valid_from = datetime.now(UTC) - timedelta(days=1)
        # The CA's key is never stored, so trusting this certificate trusts no other.
        certificate = trustme.CA(organization_name="glyphspot").issue_cert(
            address,
            "localhost",
            organization_name="glyphspot",
            not_before=valid_from,
            not_after=valid_from + _CERTIFICATE_LIFETIME,
        )
        with tempfile.NamedTemporaryFile(dir=data_directory, delete=False) as file:  # mode 600
            file.write(certificate.private_key_and_cert_chain_pem.bytes())
        Path(file.name).replace(path)
    return path


def print_connection_help(url: str, self_signed_path: Path | None) -> None:
    """Print `url` as a QR code and, for a self-signed certificate, how to accept it."""
    click.echo("On a phone on the same network, scan this QR code, or type the URL with https://")
    segno.make_qr(url).terminal(compact=True)
    if self_signed_path:
        fingerprint = _load_certificate(self_signed_path).fingerprint(SHA256()).hex()
        click.echo(_CERTIFICATE_WARNING_HELP.format(fingerprint=fingerprint))


def _load_certificate(path: Path) -> x509.Certificate:
    return x509.load_pem_x509_certificate(path.read_bytes())
