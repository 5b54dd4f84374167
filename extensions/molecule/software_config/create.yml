---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start the stand-in for Heat, and make a root with each fault
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - tests.support.harness.background
          - start
          - "{{ folder }}"
          - tests.support.judges.heat_agents:scenario
        chdir: "{{ checkout }}"
      changed_when: true
