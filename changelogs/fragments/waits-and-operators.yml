---
breaking_changes:
  - >-
    A wait now fails within seconds if a container of the newest revision can never start, as with an invalid image name.
    If something else corrects the workload during the wait, name what you wait for in ``wait_fields``.
  - >-
    ``wait`` and bundles no longer take a custom object for ready while it has ``Available=False``, while its kind has a rule that it
    does not meet, or before its controller fills in its readiness column. Where no controller runs yet, set ``wait: false``, or
    name something else to wait for in ``wait_fields`` or a bundle's ``wait_for``.
  - >-
    Inside an Ansible operator, objects that a bundle or a server-side apply creates are now owned by the custom resource, and are
    deleted with it. To keep one, remove its ``metadata.ownerReferences`` in a later task.
minor_changes:
  - Readiness rules for OLM, the Gateway API, cert-manager, Flux, Argo CD and Rollouts, OpenShift's config and machine kinds, and KubeVirt.
  - redirect - it routes ``operator_sdk.util.k8s_status`` to the new ``k8s_status``.
  - A failed wait leads with the trouble of the newest revision's Pod, and ``wait_log_lines`` adds the end of its failing containers' logs.
bugfixes:
  - Behind an Ansible operator's proxy, a wait on a named object ends, a list ends, and no read comes from the operator's cache.
  - A wait for an unused claim no longer times out where the user may not read its StorageClass.
  - A wait for a condition of an edited KubeVirt VirtualMachine no longer times out.
  - k8s_scale - it works under a Role that may patch the scale subresource but not get it.
  - k8s_log - after a failed rollout it reads a Pod of the newest revision, and not the old one that is still ready.
