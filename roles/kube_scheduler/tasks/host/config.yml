---
- name: Check and write the config
  kindred.cluster.kube_scheduler_config:
    dest: "{{ kube_scheduler_config_path }}"
    scheduler: main
    binary: "{{ kube_scheduler_binary or omit }}"
    kubernetes_version: "{{ kube_scheduler_kubernetes_version or (none if kube_scheduler_binary else _kube_scheduler_found.version) or omit }}"
    feature_gates: "{{ _kube_scheduler_found.feature_gates | combine(kube_scheduler_feature_gates) }}"
    defaults:
      clientConnection:
        kubeconfig: "{{ _kube_scheduler_found.kubeconfig }}"
  register: _kube_scheduler_config_result
