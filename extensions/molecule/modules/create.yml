---
- name: Start a sandbox
  ansible.builtin.import_playbook: kindred.cluster.sandbox_create
