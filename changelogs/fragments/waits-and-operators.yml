---
breaking_changes:
  - >-
    A wait now fails within seconds if a container of the newest revision can never start, as with an invalid image name.
    If something else corrects the workload during the wait, name what you wait for in ``wait_fields``.
minor_changes:
  - A failed wait leads with the trouble of the newest revision's Pod, and ``wait_log_lines`` adds the end of its failing containers' logs.
bugfixes:
  - k8s_log - after a failed rollout it reads a Pod of the newest revision, and not the old one that is still ready.
