---
- name: Clear up
  delegate_to: localhost
  become: false
  block:
    - name: List the scheduler's configs
      kindred.cluster.k8s_info:
        api_version: v1
        kind: ConfigMap
        namespace: "{{ kube_scheduler_namespace }}"
        label_selectors: ["{{ _kube_scheduler_selector }}"]
      register: _kube_scheduler_config_maps

    # The config before this one stays, for `kubectl rollout undo`.
    - name: Delete older configs, and then the record
      kindred.cluster.k8s:
        state: absent
        api_version: v1
        kind: ConfigMap
        namespace: "{{ kube_scheduler_namespace }}"
        name: "{{ item }}"
      loop: "{{ (_kube_scheduler_unused if _kube_scheduler_all_proven else []) + [kube_scheduler_name ~ '-rollout'] }}"
      vars:
        _kube_scheduler_old_volumes: "{{ _kube_scheduler_record.deployment.spec.template.spec.volumes | default([]) }}"
        _kube_scheduler_unused: >-
          {{ _kube_scheduler_config_maps.resources | map(attribute='metadata.name')
             | difference([_kube_scheduler_config_map] + _kube_scheduler_old_volumes | map(attribute='configMap.name', default='')) }}
