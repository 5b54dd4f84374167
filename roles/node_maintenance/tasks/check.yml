---
- name: Check that the task file exists
  ansible.builtin.assert:
    that: _node_maintenance_file is file
    fail_msg: >-
      node_maintenance_tasks names {{ _node_maintenance_file }}, which is not a file.
      A relative path starts at the playbook's folder.
    quiet: true

- name: Check that the task file loads, skipping its tasks
  ansible.builtin.include_tasks:
    file: "{{ _node_maintenance_file }}"
    apply:
      when: false

- name: Check that the node can be drained
  kindred.cluster.k8s_drain:
    name: "{{ node_maintenance_node }}"
    delete_options: "{{ _node_maintenance_delete_options }}"
    pod_selectors: "{{ node_maintenance_pod_selectors }}"
  module_defaults:
    kindred.cluster.k8s_drain: "{{ node_maintenance_connection }}"
  delegate_to: "{{ node_maintenance_delegate }}"
  become: false
  check_mode: true
  diff: false
  changed_when: false

- name: Name this run
  ansible.builtin.set_fact:
    _node_maintenance_holder: >-
      {{ node_maintenance_holder or (lookup('ansible.builtin.env', 'USER') or 'ansible') ~ '-' ~ '%012x' % (2 ** 48) | random }}
    _node_maintenance_phase: waiting
    _node_maintenance_failure: ""
    _node_maintenance_deadline: 0
