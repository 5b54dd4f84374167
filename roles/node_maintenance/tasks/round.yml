---
- name: Claim the node
  ansible.builtin.include_tasks: claim.yml
  when: _node_maintenance_phase == 'waiting'

- name: Maintain the node
  ansible.builtin.include_tasks: maintain.yml
  when: _node_maintenance_phase == 'claimed'
