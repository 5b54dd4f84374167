---
breaking_changes:
  - k8s_upgrade_info, k8s_kind_info - the subfolders of ``src`` are read too. If one holds YAML that is no manifest, list the folders or
    files that you mean in ``src``.
  - k8s_upgrade_info, k8s_kind_info - a blank file in ``src``, or input with no object, no longer passes. Put a comment in a file that is
    meant to be empty.
minor_changes:
  - k8s_upgrade_info, k8s_kind_info - take ``template``, ``kustomize`` and a list in ``src``, as a bundle does.
  - k8s_upgrade_info - says when the target skips a minor release.
  - The catalogs of Kubernetes releases reach to 1.37.
  - k8s_kind_info - ``include_schemas`` saves the cluster's schemas with its catalog, for ``k8s_validate``.
  - The ansible-lint rule ``kubernetes-kind`` in ``extensions/ansible-lint`` finds removed, misspelt and ambiguous kinds in a repository.
  - The playbooks ``sandbox_create`` and ``sandbox_destroy`` give a molecule scenario a real API server.
bugfixes:
  - k8s_upgrade_info - of a Helm release, only the revision that its next upgrade starts from counts, even if that one failed.
  - k8s_upgrade_info - Helm records in SQL, and a built-in kind that only a newer catalog could know, are ``unchecked``.
