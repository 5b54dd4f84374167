---
breaking_changes:
  - k8s_bundle - ``state=absent`` keeps a Namespace or CRD that holds other people's objects, also one that the bundle created. To delete it
    with all that is inside, list its kind in ``allow_destroy``.
  - k8s_bundle - ``keep_kinds`` also stops a prune and a recreate. If a task with ``state=present`` should still prune those kinds, take the option off it.
  - k8s, k8s_config_resource_name - ``hash_content`` defaults to ``all``, so an object with ``stringData`` or ``binaryData`` gets a new name once, and
    its Pods restart. To keep the old name, set ``hash_content=data`` on the task and in the filter.
  - k8s - with ``apply``, a key that leaves a Secret's ``stringData`` is removed. A server-side apply of ``stringData`` now conflicts with another
    manager's value, as ``data`` does; set ``force_conflicts`` to take it. Keys that you removed before this release are still there, so delete them once.
  - A key that stands twice at the top of a manifest is an error. Put ``---`` between the two objects, or remove the repeated key.
  - k8s - a ``src`` that is blank, as a failed download leaves it, is an error. If it is meant to be empty, put a comment in it.
  - k8s_info - a wait fails if no matching object or kind appears in time. To only look whether one exists, leave ``wait`` out.
  - k8s, k8s_info - selectors count beside a ``name``, so an object that does not match is neither deleted nor returned. To go by name alone, leave them out.
  - k8s - ``state=absent`` with no name, selector or ``delete_all`` fails. If the name may be empty, give the task a ``when``.
  - k8s_bundle - Argo CD's sync waves and hooks, and Helm's install and upgrade hooks, now order the run, and each wave is waited for even with ``wait=false``.
    Argo CD's ``Skip``, ``SyncFail`` and delete hooks are not created. To write an object with the rest, give it the annotation ``kindred.cluster/wave`` with ``0``.
  - k8s_bundle - a Job that failed, or a finished one whose spec changed, runs again without ``recreate``. To stop that, mark it ``kindred.cluster/keep``.
  - k8s_bundle - a Job that deletes itself before its result can be read fails the task. Let the user watch Jobs.
  - k8s_bundle - a run takes back fields of its manifests that this collection's other modules have changed. To let a task own such a field, list it in ``ignore_fields``.
  - k8s_bundle - a created object is one line of the diff; set ``diff_created`` to see it whole. In every module's diff, a text of several lines is a list of lines.
minor_changes:
  - k8s_bundle - waves, ``atomic``, ``restart_on_change``, ``wait_for``, and ``drift`` in the result.
  - k8s, k8s_bundle - check mode predicts for a user who may only read, and assumes that an earlier task installs a missing CRD.
bugfixes:
  - k8s_bundle - a ``src`` file with only white space or a byte order mark stops the prune, as one with no bytes does.
  - k8s_bundle - objects that have the bundle's label from a restore are listed as ``kept``, with the reason.
  - A key wins over a YAML merge key that follows it.
  - A manifest that sets one side of an either-or field, such as ``value`` or ``valueFrom``, removes the other, in every write mode.
  - k8s - what a task of many objects downloads no longer grows with the other objects of the namespace.
  - k8s - ``force`` on an unchanged Deployment is no longer a change, and it leaves Kubernetes' own finalizers on a claim or Service.
