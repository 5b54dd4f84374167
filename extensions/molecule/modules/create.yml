---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start a control plane
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.harness.background, start, "{{ folder }}", "tests.support.harness.background:cluster"]
        chdir: "{{ checkout }}"
      changed_when: true
