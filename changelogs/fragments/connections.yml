---
breaking_changes:
  - >-
    Inside a Pod, a kubeconfig in ``KUBECONFIG`` or ``~/.kube/config`` now comes before the service account, as in kubectl.
    If a job has such a file and must reach the Pod's own cluster, set ``KUBECONFIG`` to a kubeconfig for that cluster, or remove the file.
  - >-
    ``HTTPS_PROXY`` is now used at once, as in kubectl, and no direct connection is tried.
    If it is set and your cluster must be reached directly, add the cluster to ``NO_PROXY``. In a Pod, that is the address in ``KUBERNETES_SERVICE_HOST``.
  - >-
    k8s lookup - it now follows its task's ``environment``, and the connection options in the ``module_defaults`` of the ``k8s`` group.
    Pass ``kubeconfig`` to a lookup that must read another cluster than its task.
  - >-
    ``module_defaults`` for kubernetes.core and community.okd now apply to tasks renamed to ``kindred.cluster``, and those for
    ``kindred.cluster`` apply to redirected tasks. If a play uses the two names for two clusters, set ``kubeconfig`` in the defaults of both.
  - >-
    redirect - ``group/kubernetes.core.k8s`` no longer reaches Helm tasks, as in kubernetes.core itself.
    Set the defaults of redirected Helm tasks in ``group/kubernetes.core.helm``.
  - >-
    ``wait_condition`` and ``wait_fields`` now make a task wait when it leaves ``wait`` out. Set ``wait: false`` on such a task if it must not wait.
minor_changes:
  - The message for a missing Python package gives its names for apt, dnf and pip.
bugfixes:
  - A credential plugin runs again after any task that could have changed the login, so later tasks no longer act as the first user.
  - A reply with about 100 warnings or more no longer fails as a broken connection.
