---
minor_changes:
  - The collection runs on ansible-core 2.16 and newer.
  - The playbook ``kindred.cluster.redirect`` routes the names of kubernetes.core and community.okd, short names
    included, to this collection, so that playbooks run unedited.
  - Tasks on a ``localhost`` in the inventory run in-process unless another interpreter is set. ``-v`` says why a task
    ran as a module.
  - A credential plugin runs once for each playbook run and expiry, and its stderr is shown while it runs. Set
    ``kindred_cluster_cache_credentials`` to false in a play that logs in as someone else midway.
  - Where no direct connection can be made, the proxy in ``HTTPS_PROXY`` is used. The value ``env`` for ``proxy`` uses it
    at once. A ``socks5://`` proxy resolves the server's name.
  - The options ``ca_cert``, ``client_cert`` and ``client_key`` take PEM text and vaulted files.
  - Replies are requested with gzip, and the items of a loop share a connection and resolved kinds.
  - A failure's ``msg`` holds the server's reason, such as ``NotFound``.
  - A task warns when a Pod's service account wins over ``KUBECONFIG``, and the k8s lookup warns when the task's
    ``environment`` names another cluster.
bugfixes:
  - A CA file need not hold a self-signed root, and openshift_auth trusts what the other modules trust.
  - Refreshed OIDC tokens are saved unless ``persist_config`` is false, so that a rotated refresh token is not lost.
  - In a template, ``omit`` drops its key or list item.
  - An in-process task sends no more requests once ansible-playbook has been killed.
security_fixes:
  - An ``@`` in the path of a server's address no longer sends the credential to the host named after it.
  - PEM text given as ``client_key`` is no longer printed in an error.
  - The certificate of an OIDC issuer is always verified. For a private authority, set the auth-provider's
    ``idp-certificate-authority``.
