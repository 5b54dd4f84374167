---
- name: Read the operator until its nodes are as awaited
  kindred.cluster.k8s_info:
    api_version: operator.openshift.io/v1
    kind: KubeScheduler
    name: cluster
  delegate_to: localhost
  become: false
  register: _kube_scheduler_operator
  until: _kube_scheduler_awaited
  retries: "{{ _kube_scheduler_tries | default(_kube_scheduler_retries) }}"
  delay: "{{ _kube_scheduler_delay }}"
