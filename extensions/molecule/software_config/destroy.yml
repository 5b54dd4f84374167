---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop the stand-in for Heat, and remove the roots
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.harness.background, stop, "{{ folder }}"]
        chdir: "{{ checkout }}"
      changed_when: true
