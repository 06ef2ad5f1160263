"""`glyphspot serve` and `glyphspot export`. The server's dependencies are imported lazily."""

import contextlib
import ssl
from ipaddress import IPv4Address
from pathlib import Path

import click

from glyphspot import GlyphspotError
from glyphspot.model_io import DEFAULT_MODEL_DIRECTORY

from ..serving.site_manifest import load_site
from ..serving.static_export import export_site
from .console import print_line
from .options import OUTPUT_DIRECTORY
lazy from ..serving.app import create_app
lazy from ..serving.lan import list_lan_addresses, load_or_create_certificate, print_connection_help
lazy from ..serving.wsgi import create_listening_socket, create_tls_context, run_server

_EXISTING_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
_models_option = click.option(
    "--models",
    "model_directory",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=DEFAULT_MODEL_DIRECTORY,
    help="A directory of custom model files.",
)


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="0 selects a free port.")
@click.option("--lan", is_flag=True, help="Serve HTTPS to phones on the local network.")
@click.option("--address", type=IPv4Address, metavar="IP", help="With --lan: the address to bind.")
@click.option(
    "--cert", "certificate_path", type=_EXISTING_FILE, help="A PEM certificate for HTTPS."
)
@click.option("--key", "key_path", type=_EXISTING_FILE, help="The certificate's PEM private key.")
@_models_option
def serve_command(
    port: int,
    lan: bool,
    address: IPv4Address | None,
    certificate_path: Path | None,
    key_path: Path | None,
    model_directory: Path,
) -> None:
    """Serve the web app, on loopback only unless --lan is given."""
    if address and not lan:
        raise click.UsageError("--address requires --lan.")
    if bool(certificate_path) != bool(key_path):
        raise click.UsageError("--cert and --key require each other.")
    host = str(address or ("0.0.0.0" if lan else "127.0.0.1"))
    addresses = list_lan_addresses() if host == "0.0.0.0" else [host]
    if not addresses:
        raise click.ClickException("This machine has no LAN address. Connect it, or omit --lan.")
    self_signed_path = None
    if lan and not certificate_path:
        certificate_path = self_signed_path = load_or_create_certificate(addresses[0])
    try:
        app = create_app(model_directory)
        tls_context = create_tls_context(certificate_path, key_path) if certificate_path else None
        listening_socket = create_listening_socket(host, port)
    except GlyphspotError as error:
        raise click.ClickException(str(error)) from error
    except ssl.SSLError as error:
        raise click.ClickException(
            f"{certificate_path} and {key_path} are not a PEM certificate and its key."
        ) from error
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}:{port}. Try another --port. ({error})"
        ) from error

    scheme, bound_port = "https" if tls_context else "http", listening_socket.getsockname()[1]
    urls = [f"{scheme}://{ip}:{bound_port}/" for ip in addresses]
    with contextlib.suppress(KeyboardInterrupt), listening_socket:
        print_line(f"Serving glyphspot at {' and '.join(urls)}")
        if lan:
            print_connection_help(urls[0], self_signed_path)
        print_line("Press Ctrl+C to stop.")
        run_server(app, listening_socket, tls_context)


@click.command("export")
@click.argument("directory", type=OUTPUT_DIRECTORY)
@click.option("--overwrite", is_flag=True, help="Also replace files that you edited or added.")
@_models_option
def export_command(directory: Path, overwrite: bool, model_directory: Path) -> None:
    """Write the site to DIRECTORY as static files, for any host and under any base path."""
    try:
        site = load_site(model_directory, gzip_assets=True)
        export_site(directory, site, overwrite=overwrite)
    except (GlyphspotError, OSError) as error:
        raise click.ClickException(str(error)) from error
    print_line(f"Wrote {len(site)} files to {directory}")
