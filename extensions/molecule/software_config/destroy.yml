---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the roots
      ansible.builtin.file:
        path: "{{ folder }}"
        state: absent
