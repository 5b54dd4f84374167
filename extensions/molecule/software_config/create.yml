---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Make a root with each fault
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.judges.heat_agents, lay, "{{ folder }}"]
        chdir: "{{ checkout }}"
      changed_when: true
