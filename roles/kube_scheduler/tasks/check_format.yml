---
- name: Refuse a record of a later format
  ansible.builtin.assert:
    that: _kube_scheduler_record.format | default(none) == 1
    fail_msg: >-
      {{ _kube_scheduler_record_place }} has format {{ _kube_scheduler_record.format | default('(none)') }}, and this
      version of kindred.cluster reads format 1. Use the version that wrote it.
    quiet: true
  when: _kube_scheduler_record is not none
