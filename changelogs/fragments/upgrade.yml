---
minor_changes:
  - k8s_kind_info - with ``kubernetes_version`` it needs no cluster, and tells whether that release serves, has deprecated or has
    removed a kind, and what to write instead.
  - k8s_kind_info - ``return_catalog`` returns all that a cluster serves, and ``catalog`` answers from a saved copy of that.
bugfixes:
  - A Kind now wins over another resource's singular name, so ``authorization.openshift.io/v1 LocalResourceAccessReview`` resolves on
    OpenShift 4.
  - The kind of an ``apiextensions.k8s.io/v1beta1`` CRD among the manifests now resolves if the CRD gives ``version`` in place of
    ``versions``, or no ``scope``.
