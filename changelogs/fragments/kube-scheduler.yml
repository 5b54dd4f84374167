---
minor_changes:
  - kube_scheduler role - warns of the hosts that no canary proved, and lists them in ``kube_scheduler_result``.
    ``kube_scheduler_hand_over`` makes each changed host the leader in turn, so that each is proven.
  - kube_scheduler role - before any restart, sends the canary Pods as a dry run, and reports flags that conflict with the config.
  - kube_scheduler role - warns of an ``addedAffinity`` that matches no Node, and of a scored resource that no Node offers.
  - kube_scheduler role - a second scheduler takes ``kube_scheduler_extra_args``, ``kube_scheduler_volumes``,
    ``kube_scheduler_volume_mounts`` and ``kube_scheduler_kubeconfig_secret``, and ``kube_scheduler_state=absent`` removes it.
    A failure gives its exit code and log.
  - kube_scheduler role - refuses a missing namespace, and a profile that another second scheduler serves, before any write.
  - kube_scheduler role - runs far fewer tasks, which have new names. Its variables and stored records are unchanged.
  - kube_scheduler_config - knows the fields and plugins of Kubernetes 1.35 and 1.36.
bugfixes:
  - kube_scheduler role - mends a service that is down, with the kubeconfig of its old config or its unit and not a guessed one.
  - kube_scheduler role - a stalled kubelet is no longer reported as a failed rollback when the old files are back.
  - kube_scheduler role - a ``--leader-elect`` flag that overrides only a default of the config no longer causes a rollback.
