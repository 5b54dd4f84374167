breaking_changes:
  - k8s_cp - a source folder written without a final slash stops the task where the destination could be its copy or could hold it. Write the source
    with the slash, and the copy's own path as the destination.
  - k8s_cp - a vaulted file as ``local_path`` is refused, where its encrypted text was copied. Pass ``lookup('file', ...)`` as ``content``.
  - k8s_cp and the kubectl and oc connections - the container needs ``head`` on every version of Kubernetes. Add it to an image that lacks it.
  - k8s_exec - with ``stdin``, the command is started by the image's ``sh`` if there is one, so a missing program gives exit code 127, and some shells
    drop variables whose names have a dot. Pass such a variable with the program ``env``.
  - k8s_exec, k8s_cp and the kubectl and oc connections - a stream that is silent for ``request_timeout`` fails. Raise it for a command that pauses so
    long in reading a large ``stdin``.
  - k8s_drain - Pods that come to the node in spite of the cordon are evicted too, and the task fails if they keep coming. Leave them out with
    ``pod_selectors``.
minor_changes:
  - k8s_drain - check mode names the PodDisruptionBudgets that refuse an eviction, and lists those Pods in ``held_pods`` and not in ``pods``.
  - k8s_exec - ``stdin`` works before Kubernetes 1.30.
security_fixes:
  - k8s_cp - the diff shows the lines of a file only if its mode lets everyone read it.
bugfixes:
  - k8s_cp, k8s_exec and the kubectl and oc connections - output that lost its end over a slow link, and its exit code with it, no longer counts as success.
  - k8s_cp - new folders get their mode and owner after an interrupted upload too.
  - k8s_cp - thousands of small files, and names with a backslash, can be copied out of a Pod.
  - kubectl and oc connections - an inventory's ``ansible_user`` no longer sends temporary files to that user's home.
  - node_maintenance - a node whose kubelet has stopped is not uncordoned while it still shows as Ready.
