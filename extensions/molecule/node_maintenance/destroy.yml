---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Stop the control plane
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.harness.background, stop, "{{ folder }}"]
        chdir: "{{ checkout }}"
        removes: "{{ folder }}"
