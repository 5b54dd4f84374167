---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the unit and its files
      ansible.builtin.file:
        path: "{{ unit }}"
        state: absent
