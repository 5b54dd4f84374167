---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Poll
      ansible.builtin.import_tasks: tasks/poll.yml

    - name: The deployment and the local data reach the rendered output
      ansible.builtin.assert:
        that:
          - agents[item].rc == 0
          - agents[item].deployments == ['web']
          - agents[item].site == 'north'
          # These roots have no hooks, and nothing else is left to find.
          - report[item].findings | map(attribute='code') | list == ['hook_missing']
      loop: "{{ faults }}"
