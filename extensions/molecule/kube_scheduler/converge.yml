---
- name: Converge
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read where the host's files are
      ansible.builtin.include_vars: "{{ folder }}/host.json"

    - name: Roll out two profiles
      ansible.builtin.include_role:
        name: kindred.cluster.kube_scheduler
