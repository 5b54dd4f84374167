---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Install a stand-in for systemctl, whose unit fails when real Nova cannot load its files
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.stand_ins.stand_in_systemctl, install, "{{ unit }}"]
        chdir: "{{ checkout }}"
        creates: "{{ unit }}/bin/systemctl"
