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
bugfixes:
  - k8s_bundle - a ``src`` file with only white space or a byte order mark stops the prune, as one with no bytes does.
  - k8s_bundle - objects that have the bundle's label from a restore are listed as ``kept``, with the reason.
  - A key wins over a YAML merge key that follows it.
  - A manifest that sets one side of an either-or field, such as ``value`` or ``valueFrom``, removes the other, in every write mode.
  - k8s - what a task of many objects downloads no longer grows with the other objects of the namespace.
  - k8s - ``force`` on an unchanged Deployment is no longer a change.
