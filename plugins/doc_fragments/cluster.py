# Copyright (c) The kindred.cluster maintainers
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)

from __future__ import annotations


class ModuleDocFragment:
    DOCUMENTATION = r"""
requirements:
  - urllib3 >= 1.26
  - PyYAML >= 6.0
options:
  kubeconfig:
    description:
      - A kubeconfig, as a path, as several paths joined by V(:), or as a mapping. Among several files the first to give a value wins.
      - Without it and O(context), E(KUBECONFIG) is used, else C(~/.kube/config). Inside a Pod, the service account serves if that file does not exist.
      - It is not read when O(host) comes with O(api_key), O(username) or O(client_cert).
      - Falls back on E(K8S_AUTH_KUBECONFIG).
    type: raw
  context:
    description: The kubeconfig context to use instead of the current one. Falls back on E(K8S_AUTH_CONTEXT).
    type: str
  host:
    description: The URL of the API server. Falls back on E(K8S_AUTH_HOST).
    type: str
  api_key:
    description:
      - A bearer token. Falls back on E(K8S_AUTH_API_KEY).
      - Like any credential that the task gives, it replaces the kubeconfig's user wholly.
    type: str
  username:
    description: The user for HTTP basic authentication. Falls back on E(K8S_AUTH_USERNAME).
    type: str
  password:
    description: The password for HTTP basic authentication. Falls back on E(K8S_AUTH_PASSWORD).
    type: str
  client_cert:
    description: A client certificate, as the path of a PEM file or as PEM text. Falls back on E(K8S_AUTH_CERT_FILE).
    type: path
    aliases: [cert_file]
  client_key:
    description: The key of O(client_cert), as the path of a PEM file or as PEM text. Falls back on E(K8S_AUTH_KEY_FILE).
    type: path
    aliases: [key_file]
  ca_cert:
    description:
      - The certificates that the server's is checked against, as the path of a PEM file or as PEM text. None needs to be a root.
      - Falls back on E(K8S_AUTH_SSL_CA_CERT).
    type: path
    aliases: [ssl_ca_cert]
  validate_certs:
    description: Whether to check the server's certificate. It is checked unless this or the kubeconfig says not to. Falls back on E(K8S_AUTH_VERIFY_SSL).
    type: bool
    aliases: [verify_ssl]
  proxy:
    description:
      - The URL of an HTTP or SOCKS proxy, or V(env) to pass over the kubeconfig's. SOCKS needs the Python package PySocks.
      - Falls back on E(K8S_AUTH_PROXY), then on the kubeconfig's C(proxy-url), then on E(HTTPS_PROXY).
      - E(HTTPS_PROXY) is not used for a server on loopback or in E(NO_PROXY).
    type: str
  no_proxy:
    description: Hosts, domains and address ranges to reach without the proxy, joined by commas. Falls back on E(K8S_AUTH_NO_PROXY).
    type: str
  proxy_headers:
    description: Headers for the proxy.
    type: dict
    suboptions:
      proxy_basic_auth:
        description: V(user:password) for the Proxy-Authorization header. Falls back on E(K8S_AUTH_PROXY_HEADERS_PROXY_BASIC_AUTH).
        type: str
      basic_auth:
        description: V(user:password) for the Authorization header. Falls back on E(K8S_AUTH_PROXY_HEADERS_BASIC_AUTH).
        type: str
      user_agent:
        description: The User-Agent header. Falls back on E(K8S_AUTH_PROXY_HEADERS_USER_AGENT).
        type: str
  persist_config:
    description:
      - Whether tokens that an C(auth-provider) refreshed are saved in the kubeconfig file.
      - Those of C(oidc) are saved unless this is V(false), because the issuer may not accept the old refresh token again.
        Those of other providers are saved only if this is V(true).
      - Falls back on E(K8S_AUTH_PERSIST_CONFIG).
    type: bool
  impersonate_user:
    description: The user to act as. Falls back on E(K8S_AUTH_IMPERSONATE_USER), then on the kubeconfig user's C(as).
    type: str
  impersonate_groups:
    description: The groups to act as. Falls back on E(K8S_AUTH_IMPERSONATE_GROUPS), with commas between them.
    type: list
    elements: str
  request_timeout:
    description: The seconds that one request, or one run of a credential plugin, may take, up to a day. Falls back on E(K8S_AUTH_REQUEST_TIMEOUT).
    type: float
    default: 60
  concurrency:
    description: The most requests that the task has under way at once, up to 1000. Watches are not counted.
    type: int
    default: 16
  on_ambiguity:
    description:
      - What to do when several resources match a kind.
      - V(resolve) prefers the core group, a legacy OpenShift kind's own group, O(prefer_groups), and within one group the resource
        that has the needed verbs and is named after the kind. It fails if several are still left.
      - V(fail) accepts only a single match, or V(v1) for a kind of the core group.
    type: str
    choices: [resolve, fail]
    default: resolve
  prefer_groups:
    description: API groups, the most preferred first, that settle a kind which several groups serve. The core group always comes first.
    type: list
    elements: str
"""

    KIND = r"""
options:
  api_version:
    description:
      - The group and version of O(kind), such as V(apps/v1). A document's own C(apiVersion) overrides it.
      - Left out, every group is searched. V(v1) means the core group first, then OpenShift's legacy kinds, then any group's C(v1).
    type: str
    aliases: [api, version]
  kind:
    description:
      - A Kind, plural, singular or short name in any letter case, or kubectl's C(name.group) or C(name.version.group).
      - A document's own C(kind) overrides it.
    type: str
"""

    NAME = r"""
options:
  name:
    description: The object's name. A document's own C(metadata.name) overrides it.
    type: str
  namespace:
    description:
      - The object's namespace. A document's own C(metadata.namespace) overrides it.
      - With neither, the namespace of the kubeconfig's context is used. Without that too, the task fails for a namespaced kind.
    type: str
"""

    DEFINITION = r"""
options:
  resource_definition:
    description:
      - Objects, as a mapping, as YAML or JSON text, or as a list of those. A C(List) kind stands for its items.
      - Text is read by kubectl's rules.
    type: raw
    aliases: [definition, inline]
  src:
    description:
      - A YAML or JSON file, a URL of one, or a folder whose C(.yaml), C(.yml) and C(.json) files are read in name order.
      - It is read on the host that the task runs on, and never evaluated as a template.
      - On the controller a relative path is looked for in the role's C(files) and beside the playbook, and the file may be vaulted.
    type: path
"""

    TEMPLATE = r"""
options:
  template:
    description:
      - A Jinja template of manifests on the controller, found as M(ansible.builtin.template) finds its own.
      - Give a path, a mapping with C(path), or a list of those.
      - Of a folder, the C(.j2), C(.yaml), C(.yml) and C(.json) files are rendered in name order, except those whose names start with C(_).
      - A mapping may also set C(newline_sequence), C(trim_blocks), C(lstrip_blocks), and the C(block_), C(variable_) and C(comment_)
        C(start_string) and C(end_string).
    type: raw
"""

    CHECKED = r"""
options:
  resource_definition:
    description: Objects, as a mapping, as YAML or JSON text, or as a list of those. A C(List) kind stands for its items.
    type: raw
    aliases: [definition, inline]
  src:
    description:
      - A YAML or JSON file, a URL of one, a folder, or a list of those. It may be given beside one of the other inputs.
      - Of a folder and its subfolders, the C(.yaml), C(.yml) and C(.json) files are read. Hidden folders and C(kustomization.yaml) are left out.
      - It is read on the host that the task runs on. On the controller a relative path is looked for in the role's C(files) and beside
        the playbook, and a file may be vaulted.
    type: raw
  template:
    description:
      - Jinja templates of manifests, given as for M(kindred.cluster.k8s_bundle). Subfolders are rendered too.
      - Line numbers count the rendered text.
    type: raw
    version_added: 0.3.0
  kustomize:
    description: A kustomization, as a folder on the controller or a git URL. It is built there by C(kustomize) or C(kubectl).
    type: str
    version_added: 0.3.0
"""

    HIDDEN_FIELDS = r"""
options:
  hidden_fields:
    description:
      - Fields to leave out of the result and the diff, such as V(metadata.managedFields), V(spec.containers[0].env) or
        V(metadata.annotations[example.com/key]).
    type: list
    elements: str
"""

    WAIT = r"""
options:
  wait:
    description:
      - Whether to wait until the objects are ready, have O(wait_condition), or after a delete are gone.
      - An object that can no longer get there, such as a failed Job, fails the task at once.
      - Left out, the task waits only if it names a condition or fields to wait for.
    type: bool
  wait_timeout:
    description: The seconds to wait for all objects together.
    type: int
    default: 120
  wait_sleep:
    description: The seconds between looks where the user may not watch. Otherwise a change is seen at once.
    type: int
    default: 5
  wait_condition:
    description: A condition in the object's status to wait for instead of readiness.
    type: dict
    suboptions:
      type:
        description: The condition's type, such as V(Available). Without it the task waits for readiness, and the other two may not be set.
        type: str
      status:
        description: The condition's status.
        type: str
        choices: ["True", "False", "Unknown"]
        default: "True"
      reason:
        description: The condition's reason. Left out, any will do.
        type: str
"""

    DELETE_OPTIONS = r"""
options:
  delete_options:
    description: How objects are deleted.
    type: dict
    suboptions:
      propagationPolicy:
        description: What becomes of the object's dependents. Left out, it is V(Background), as in kubectl.
        type: str
        choices: [Foreground, Background, Orphan]
      gracePeriodSeconds:
        description: The seconds that a Pod gets to stop.
        type: int
      preconditions:
        description: What must hold, or the delete fails.
        type: dict
        suboptions:
          resourceVersion:
            description: The object's resourceVersion.
            type: str
          uid:
            description: The object's UID.
            type: str
"""
