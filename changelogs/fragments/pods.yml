---
minor_changes:
  - k8s_log - ``init_containers`` adds the init containers and sidecars that have started to ``all_containers``.
  - k8s_log - without ``container``, a Pod with several containers no longer fails. The module reads the annotated default container, or else the first.
bugfixes:
  - k8s_log - a kubelet's "unable to retrieve container logs" now fails the task. It was returned as the log.
