---
- name: Destroy
  ansible.builtin.import_playbook: kindred.cluster.sandbox_destroy
