---
# One write, so that the profile never changes without its record.
- name: Write the Scheduler
  kindred.cluster.k8s:
    state: patched
    merge_type: [merge]
    definition:
      apiVersion: config.openshift.io/v1
      kind: Scheduler
      metadata:
        name: cluster
        annotations: "{{ {_kube_scheduler_annotation: _kube_scheduler_patch.record and _kube_scheduler_patch.record | to_json} }}"
      spec: "{{ {'profile': _kube_scheduler_patch.profile or none} if 'profile' in _kube_scheduler_patch else {} }}"
  delegate_to: localhost
  become: false
