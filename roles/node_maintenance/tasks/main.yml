---
- name: Check before anything is touched
  ansible.builtin.import_tasks: check.yml

# Hosts go through tasks in step, so one that waited for the budget would hold up those that are to free it.
# They take turns instead, and each round serves at least one.
- name: Take turns
  ansible.builtin.include_tasks: round.yml
  loop: "{{ range(ansible_play_batch | length, 0, -1) | list }}"
  loop_control:
    loop_var: _node_maintenance_rounds_left
