---
- name: Converge
  hosts: workers
  gather_facts: false
  roles:
    - role: kindred.cluster.node_maintenance
      vars:
        node_maintenance_tasks: tasks/upgrade.yml
        node_maintenance_max_unavailable: 2
        node_maintenance_connection:
          kubeconfig: "{{ kubeconfig }}"
