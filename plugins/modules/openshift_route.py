#!/usr/bin/python
# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
module: openshift_route
short_description: Expose a Service through an OpenShift Route
version_added: 0.1.0
description:
  - Creates, updates or deletes a Route to a Service, as C(oc expose) and C(oc create route) do.
  - With O(wait), it waits until a router has admitted the Route, and fails at once if the routers refuse it.
author: kindred.cluster maintainers (!UNKNOWN)
extends_documentation_fragment:
  - kindred.cluster.cluster
  - kindred.cluster.cluster.wait
  - kindred.cluster.wait_logs
options:
  service:
    description: The name of the Service. Needed unless O(state=absent).
    type: str
    aliases: [svc]
  name:
    description: The Route's name. Left out, it is the Service's.
    type: str
  namespace:
    description: The namespace. Left out, that of the kubeconfig's context is used.
    type: str
  state:
    description: Whether the Route is to exist.
    type: str
    choices: [absent, present]
    default: present
  force:
    description: Whether to replace an existing Route instead of patching it.
    type: bool
    default: false
  labels:
    description: The Route's labels.
    type: dict
  annotations:
    description: The Route's annotations.
    type: dict
  hostname:
    description: The host name to serve. Left out, the cluster makes one up.
    type: str
  path:
    description: The path under which to serve. A change to O(termination=passthrough) removes it.
    type: str
  port:
    description: The name of one of the Service's ports, or the number of a port of its Pods. Left out, the Service must exist, and its first TCP port is used.
    type: str
  wildcard_policy:
    description: V(Subdomain) also serves the other names in the domain of O(hostname).
    type: str
    choices: [Subdomain]
  termination:
    description: Where TLS ends. V(insecure) serves plain HTTP, and takes TLS from a Route that has it.
    type: str
    choices: [edge, passthrough, reencrypt, insecure]
    default: insecure
  tls:
    description:
      - The TLS settings. They need a O(termination) other than V(insecure).
      - Each certificate and key is PEM text, or the path of a PEM file on the host that the task runs on.
    type: dict
    suboptions:
      certificate:
        description: The certificate to serve. Not with O(termination=passthrough).
        type: str
      key:
        description: Its private key. Not with O(termination=passthrough).
        type: str
      ca_certificate:
        description: The chain of its authority. Not with O(termination=passthrough).
        type: str
      destination_ca_certificate:
        description: The authority of the Pods' certificate. It needs O(termination=reencrypt).
        type: str
      insecure_policy:
        description: What to do with plain HTTP. V(allow) cannot go with O(termination=passthrough).
        type: str
        choices: [allow, redirect, disallow]
        default: disallow
"""

EXAMPLES = r"""
- name: Serve the web Service over HTTPS, with the router's certificate
  kindred.cluster.openshift_route:
    service: web
    hostname: shop.example.com
    termination: edge
    tls:
      insecure_policy: redirect

- name: Remove a Route
  kindred.cluster.openshift_route:
    name: old-shop
    state: absent
"""

RETURN = r"""
result:
  description: The Route as the server has it; after a delete, the server's answer.
  returned: success
  type: dict
method:
  description: How the object was handled, as in RV(kindred.cluster.k8s#module:method).
  returned: for one object
  type: str
duration:
  description: The seconds that the wait took.
  returned: for one object, with O(wait=true)
  type: int
"""

from ..module_utils._ansible.module_adapter import run_as_module
from ..module_utils._tasks.openshift_route import MODULE


def main() -> None:
    run_as_module(MODULE)


if __name__ == "__main__":
    main()
