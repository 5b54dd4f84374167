---
- name: Remove the record
  ansible.builtin.import_tasks: patch.yml
  vars:
    _kube_scheduler_patch:
      record: null
