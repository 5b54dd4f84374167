---
- name: Verify
  hosts: instances
  gather_facts: false
  tasks:
    - name: Read the greeting
      ansible.builtin.slurp:
        src: /etc/motd
      register: motd

    - name: Each Pod greets with its own name
      ansible.builtin.assert:
        that: motd.content | b64decode | trim == 'Welcome to ' ~ inventory_hostname
