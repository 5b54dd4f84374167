---
_kube_scheduler_rollout: >-
  {{ _kube_scheduler_run.hosts | map('extract', hostvars, '_kube_scheduler_host') | kindred.cluster.kube_scheduler_rollout }}
_kube_scheduler_canary:
  namespace: "{{ kube_scheduler_canary_namespace }}"
  image: "{{ kube_scheduler_canary_image }}"
  pod_spec: "{{ kube_scheduler_canary_pod_spec }}"
  timeout: "{{ kube_scheduler_canary_timeout }}"
