# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

DOCUMENTATION = r"""
name: oc
short_description: Run tasks in a container of an OpenShift Pod
version_added: 0.2.0
description:
  - Runs tasks in a container of a Pod, and copies files to and from it. It talks to the API server itself, so the C(oc) program is not needed.
  - It takes the variables of C(community.okd.oc). Otherwise it is the same as P(kindred.cluster.kubectl#connection).
  - The container needs a POSIX shell and C(cat), and Python for most modules. Before Kubernetes 1.30 it also needs C(head).
  - Tasks run as the container's user. C(become) works where it asks for no password.
author: kindred.cluster maintainers (!UNKNOWN)
requirements:
  - websocket-client
extends_documentation_fragment:
  - ansible.builtin.connection_pipelining
options:
  oc_pod:
    description: The name of the Pod. The default is O(remote_addr).
    type: str
    vars:
      - name: ansible_oc_pod
    env:
      - name: K8S_AUTH_POD
  remote_addr:
    description: The host's address or name, which is taken for the name of the Pod if O(oc_pod) is not set.
    type: str
    vars:
      - name: inventory_hostname
      - name: ansible_host
  oc_namespace:
    description: The Pod's namespace. The default is that of the kubeconfig's context, or else V(default).
    type: str
    vars:
      - name: ansible_oc_namespace
    env:
      - name: K8S_AUTH_NAMESPACE
  oc_container:
    description: The container. The default is the one in the Pod's annotation C(kubectl.kubernetes.io/default-container), or else the first.
    type: str
    vars:
      - name: ansible_oc_container
    env:
      - name: K8S_AUTH_CONTAINER
  oc_kubeconfig:
    description: The path of a kubeconfig, or its content as a mapping. The default is E(KUBECONFIG), or else C(~/.kube/config).
    type: raw
    vars:
      - name: ansible_oc_kubeconfig
      - name: ansible_oc_config
    env:
      - name: K8S_AUTH_KUBECONFIG
  oc_context:
    description: The context in the kubeconfig.
    type: str
    vars:
      - name: ansible_oc_context
    env:
      - name: K8S_AUTH_CONTEXT
  oc_host:
    description: The URL of the API server.
    type: str
    vars:
      - name: ansible_oc_host
      - name: ansible_oc_server
    env:
      - name: K8S_AUTH_HOST
      - name: K8S_AUTH_SERVER
  oc_token:
    description: A bearer token.
    type: str
    vars:
      - name: ansible_oc_token
      - name: ansible_oc_api_key
    env:
      - name: K8S_AUTH_TOKEN
      - name: K8S_AUTH_API_KEY
  oc_username:
    description: The user for basic authentication.
    type: str
    vars:
      - name: ansible_oc_username
      - name: ansible_oc_user
    env:
      - name: K8S_AUTH_USERNAME
  oc_password:
    description: The password for basic authentication.
    type: str
    vars:
      - name: ansible_oc_password
    env:
      - name: K8S_AUTH_PASSWORD
  client_cert:
    description: The path of a client certificate.
    type: str
    vars:
      - name: ansible_oc_cert_file
      - name: ansible_oc_client_cert
    env:
      - name: K8S_AUTH_CERT_FILE
  client_key:
    description: The path of the client certificate's key.
    type: str
    vars:
      - name: ansible_oc_key_file
      - name: ansible_oc_client_key
    env:
      - name: K8S_AUTH_KEY_FILE
  ca_cert:
    description: The path of the cluster's certificate authority.
    type: str
    vars:
      - name: ansible_oc_ssl_ca_cert
      - name: ansible_oc_ca_cert
    env:
      - name: K8S_AUTH_SSL_CA_CERT
  validate_certs:
    description: Whether to verify the API server's certificate, as a boolean. By default the kubeconfig decides.
    type: raw
    vars:
      - name: ansible_oc_verify_ssl
      - name: ansible_oc_validate_certs
    env:
      - name: K8S_AUTH_VERIFY_SSL
  proxy:
    description: The URL of a proxy, with a login if it needs one. The default is the kubeconfig's C(proxy-url).
    type: str
    vars:
      - name: ansible_oc_proxy
    env:
      - name: K8S_AUTH_PROXY
  no_proxy:
    description: Comma-separated hosts, domains and networks that are reached without the proxy.
    type: str
    vars:
      - name: ansible_oc_no_proxy
    env:
      - name: K8S_AUTH_NO_PROXY
  oc_extra_args:
    description:
      - Flags as for C(oc). No program is run, so only the flags that choose the cluster, the user and the container are understood, and they override the
        other options. Any other flag is an error.
      - They are C(--namespace), C(-n), C(--container), C(-c), C(--kubeconfig), C(--context), C(--server), C(-s), C(--token), C(--username), C(--password),
        C(--client-certificate), C(--client-key), C(--certificate-authority), C(--insecure-skip-tls-verify), C(--as), C(--as-group) and C(--request-timeout).
    type: str
    vars:
      - name: ansible_oc_extra_args
    env:
      - name: K8S_AUTH_EXTRA_ARGS
  oc_local_env_vars:
    description: Environment variables on the controller, such as E(KUBECONFIG) or those that a credential plugin reads.
    type: dict
    default: {}
    vars:
      - name: ansible_oc_local_env_vars
  cache_credentials:
    description: Whether the answer of a kubeconfig's credential plugin serves later tasks, until it expires or a task runs that could change the login.
    type: bool
    default: true
    vars:
      - name: kindred_cluster_cache_credentials
    env:
      - name: KINDRED_CLUSTER_CACHE_CREDENTIALS
  executable:
    description: The shell in the container.
    type: str
    default: /bin/sh
    vars:
      - name: ansible_shell_executable
"""

EXAMPLES = r"""
- name: Run a task in a Pod
  hosts: localhost
  gather_facts: false
  vars:
    ansible_connection: kindred.cluster.oc
    ansible_oc_pod: toolbox
  tasks:
    - name: Ask for the host name, which needs no Python
      ansible.builtin.raw: hostname
      changed_when: false
"""

from ..plugin_utils.pod_connection import PodConnection  # noqa: E402


class Connection(PodConnection):
    transport = "kindred.cluster.oc"
