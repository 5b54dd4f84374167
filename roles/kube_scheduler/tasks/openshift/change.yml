---
- name: Work out what a rollback needs
  ansible.builtin.set_fact:
    _kube_scheduler_touched: true
    _kube_scheduler_record:
      format: 1
      profile: "{{ _kube_scheduler_record.profile if _kube_scheduler_record else _kube_scheduler_old_profile }}"
      revision: "{{ _kube_scheduler_revision if _kube_scheduler_differs else _kube_scheduler_record.revision }}"

- name: Set the profile
  ansible.builtin.import_tasks: patch.yml
  vars:
    _kube_scheduler_patch:
      profile: "{{ kube_scheduler_openshift_profile }}"
      record: "{{ _kube_scheduler_record }}"

- name: Wait for a new revision on every node
  ansible.builtin.import_tasks: operator.yml
  vars:
    _kube_scheduler_awaited: >-
      {{ _kube_scheduler_revision > _kube_scheduler_record.revision and (_kube_scheduler_settled or _kube_scheduler_failed_nodes != []) }}

- name: See that no node failed
  ansible.builtin.assert:
    that: _kube_scheduler_settled
    fail_msg: >-
      Revision {{ _kube_scheduler_revision }} failed on {{ _kube_scheduler_failed_nodes | map(attribute='nodeName') | join(', ') }}:
      {{ _kube_scheduler_failed_nodes | map(attribute='lastFailedRevisionErrors', default=[]) | flatten | join(' ') }}
    quiet: true
