#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: helm_pull
short_description: Download a Helm chart
version_added: 0.2.0
description:
  - Downloads a chart into a folder, as an archive or unpacked.
  - If O(chart_version) is an exact version and that is there already, nothing is downloaded.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.helm
options:
  chart_ref:
    description: C(REPOSITORY/NAME), the URL of an archive, an C(oci://) address, or a name in O(repo_url).
    type: str
    required: true
  chart_version:
    description: A version, or a range such as V(^2.1). Without it, the newest stable version.
    type: str
  chart_devel:
    description: Take development versions too. It cannot go with O(chart_version).
    type: bool
  destination:
    description: The folder to put the chart in. It is created if it is missing.
    type: path
    required: true
  repo_url:
    description: The URL of the chart repository.
    type: str
    aliases: [url, chart_repo_url]
  repo_username:
    description: The user for the repository or registry.
    type: str
    aliases: [username, chart_repo_username]
  repo_password:
    description: The password of O(repo_username). It reaches helm in memory.
    type: str
    aliases: [password, chart_repo_password]
  pass_credentials:
    description: Send the login also to other hosts that the repository's index points at.
    type: bool
    default: false
  chart_ca_cert:
    description: The certificates that the server's is checked against.
    type: path
  chart_ssl_cert_file:
    description: A client certificate for the server.
    type: path
  chart_ssl_key_file:
    description: The key of O(chart_ssl_cert_file).
    type: path
  skip_tls_certs_check:
    description: Do not check the server's certificate.
    type: bool
    default: false
    aliases: [insecure_skip_tls_verify]
  plain_http:
    description: Reach an OCI registry over HTTP instead of HTTPS.
    type: bool
    default: false
  force:
    description: Download the chart even if its version is there, and replace what differs from it, including edits to an unpacked chart.
    type: bool
    default: false
  provenance:
    description: Download the provenance file too, without checking it.
    type: bool
    default: false
  untar_chart:
    description: Unpack the chart into a folder of its name. That replaces a folder that holds another version of the chart.
    type: bool
    default: false
  verify_chart:
    description: Check the chart's signature.
    type: bool
    default: false
  verify_chart_keyring:
    description: The public keys for O(verify_chart).
    type: path
"""

EXAMPLES = r"""
- name: Download a chart and unpack it
  kindred.cluster.helm_pull:
    chart_ref: shop
    repo_url: https://charts.example.com
    chart_version: 1.0.0
    destination: vendor
    untar_chart: true
"""

RETURN = r"""
path:
  description: The chart's archive or folder.
  type: str
  returned: success
msg:
  description: Says that the chart is there already.
  type: str
  returned: when nothing changed
command:
  description: helm's command line, for reading. It holds no password.
  type: str
  returned: success
stdout:
  description: What helm printed. Empty if it did not run.
  type: str
  returned: success
stderr:
  description: What helm printed on its error stream.
  type: str
  returned: success
rc:
  description: helm's exit code; 0 if it did not run.
  type: int
  returned: success
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.helm_pull import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
