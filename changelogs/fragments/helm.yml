---
breaking_changes:
  - helm - objects of a release that were deleted or edited in the cluster are put back. To keep an edit, list it in ``ignore_fields``, or set ``repair_drift=false``.
  - helm - with ``wait`` or ``atomic``, an unchanged release that is not ready fails the task. To pass regardless, leave the option out.
  - helm - the CRDs in ``crds`` folders are updated when nothing is removed from them. If something else manages them, set ``skip_crds``.
  - helm - ``reuse_values`` and ``reset_then_reuse_values`` work without ``reset_values=false``, and two of the three are an error. To drop old values, leave both out.
  - helm - a ``chart_version`` that is not that of the folder or archive in ``chart_ref`` is an error. Correct it, or leave it out.
  - helm, helm_template - in ``set_values``, a number under a name such as ``password`` or ``token`` is a text. If the chart needs a number, put it in ``values``.
minor_changes:
  - helm - ``ignore_fields``, ``repair_drift``, ``force_crds`` and ``wait_log_lines``, and ``drift`` and ``crds`` in the result.
  - helm_info - lists releases when it has no name.
  - helm_template - ``kube_version`` and ``api_versions``.
security_fixes:
  - helm, helm_template - no text of ``set_values`` is on the command line, no value is in ``command``, and a YAML error quotes none.
bugfixes:
  - A program that is cut short gets SIGTERM and time to end, so Ansible's ``timeout`` leaves no Helm upgrade pending.
  - helm - works through a SOCKS 5 proxy and the Ansible operator's proxy, and with a chart that looks up a kind of its own CRDs.
  - helm - ``force_conflicts`` works on a release that Helm 3 made, and the removal of a chart's annotation whose value is ``false`` is a change.
  - helm, helm_template - ``dependency_update`` passes no TLS flags to a Helm before 3.17.
  - helm_template, helm_pull, helm_registry_auth - they take ``binary_path`` from the ``module_defaults`` of the group ``helm``.
