# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations

# The two connection plugins have the same options, under the name of the program that each replaces.
_OPTIONS = r"""
requirements:
  - websocket-client
notes:
  - The container needs a POSIX shell, C(cat) and C(head), and Python for most modules.
  - Tasks run as the container's user, whatever C(ansible_user) says. C(become) works where it asks for no password.
options:
  PROGRAM_pod:
    description: The name of the Pod. The default is O(remote_addr).
    type: str
    vars:
      - name: ansible_PROGRAM_pod
    env:
      - name: K8S_AUTH_POD
  remote_addr:
    description: The host's address or name, which is taken for the name of the Pod if O(PROGRAM_pod) is not set.
    type: str
    vars:
      - name: inventory_hostname
      - name: ansible_host
  PROGRAM_namespace:
    description: The Pod's namespace. The default is that of the kubeconfig's context, or else V(default).
    type: str
    vars:
      - name: ansible_PROGRAM_namespace
    env:
      - name: K8S_AUTH_NAMESPACE
  PROGRAM_container:
    description: The container. The default is the one in the Pod's annotation C(kubectl.kubernetes.io/default-container), or else the first.
    type: str
    vars:
      - name: ansible_PROGRAM_container
    env:
      - name: K8S_AUTH_CONTAINER
  PROGRAM_kubeconfig:
    description: The path of a kubeconfig, or its content as a mapping. The default is E(KUBECONFIG), or else C(~/.kube/config).
    type: raw
    vars:
      - name: ansible_PROGRAM_kubeconfig
      - name: ansible_PROGRAM_config
    env:
      - name: K8S_AUTH_KUBECONFIG
  PROGRAM_context:
    description: The context in the kubeconfig.
    type: str
    vars:
      - name: ansible_PROGRAM_context
    env:
      - name: K8S_AUTH_CONTEXT
  PROGRAM_host:
    description: The URL of the API server.
    type: str
    vars:
      - name: ansible_PROGRAM_host
      - name: ansible_PROGRAM_server
    env:
      - name: K8S_AUTH_HOST
      - name: K8S_AUTH_SERVER
  PROGRAM_token:
    description: A bearer token.
    type: str
    vars:
      - name: ansible_PROGRAM_token
      - name: ansible_PROGRAM_api_key
    env:
      - name: K8S_AUTH_TOKEN
      - name: K8S_AUTH_API_KEY
  PROGRAM_username:
    description: The user for basic authentication.
    type: str
    vars:
      - name: ansible_PROGRAM_username
      - name: ansible_PROGRAM_user
    env:
      - name: K8S_AUTH_USERNAME
  PROGRAM_password:
    description: The password for basic authentication.
    type: str
    vars:
      - name: ansible_PROGRAM_password
    env:
      - name: K8S_AUTH_PASSWORD
  client_cert:
    description: The path of a client certificate.
    type: str
    vars:
      - name: ansible_PROGRAM_cert_file
      - name: ansible_PROGRAM_client_cert
    env:
      - name: K8S_AUTH_CERT_FILE
  client_key:
    description: The path of the client certificate's key.
    type: str
    vars:
      - name: ansible_PROGRAM_key_file
      - name: ansible_PROGRAM_client_key
    env:
      - name: K8S_AUTH_KEY_FILE
  ca_cert:
    description: The path of the cluster's certificate authority.
    type: str
    vars:
      - name: ansible_PROGRAM_ssl_ca_cert
      - name: ansible_PROGRAM_ca_cert
    env:
      - name: K8S_AUTH_SSL_CA_CERT
  validate_certs:
    description: Whether to verify the API server's certificate, as a boolean. By default the kubeconfig decides.
    type: raw
    vars:
      - name: ansible_PROGRAM_verify_ssl
      - name: ansible_PROGRAM_validate_certs
    env:
      - name: K8S_AUTH_VERIFY_SSL
  proxy:
    description: The URL of a proxy, with a login if it needs one. The default is the kubeconfig's C(proxy-url).
    type: str
    vars:
      - name: ansible_PROGRAM_proxy
    env:
      - name: K8S_AUTH_PROXY
  no_proxy:
    description: Comma-separated hosts, domains and networks that are reached without the proxy.
    type: str
    vars:
      - name: ansible_PROGRAM_no_proxy
    env:
      - name: K8S_AUTH_NO_PROXY
  PROGRAM_extra_args:
    description:
      - Flags as for C(PROGRAM). No program is run, so only the flags that choose the cluster, the user and the container are understood, and they override the
        other options. Any other flag is an error.
      - They are C(--namespace), C(-n), C(--container), C(-c), C(--kubeconfig), C(--context), C(--server), C(-s), C(--token), C(--username), C(--password),
        C(--client-certificate), C(--client-key), C(--certificate-authority), C(--insecure-skip-tls-verify), C(--as), C(--as-group) and C(--request-timeout).
    type: str
    vars:
      - name: ansible_PROGRAM_extra_args
    env:
      - name: K8S_AUTH_EXTRA_ARGS
  PROGRAM_local_env_vars:
    description: Environment variables on the controller, such as E(KUBECONFIG) or those that a credential plugin reads.
    type: dict
    default: {}
    vars:
      - name: ansible_PROGRAM_local_env_vars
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


class ModuleDocFragment:
    KUBECTL: str = _OPTIONS.replace("PROGRAM", "kubectl")
    OC: str = _OPTIONS.replace("PROGRAM", "oc")
