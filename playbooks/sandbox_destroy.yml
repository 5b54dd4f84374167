---
- name: Remove a Kubernetes sandbox
  hosts: localhost
  connection: local
  gather_facts: false
  tasks:
    - name: Remove the sandbox
      kindred.cluster.k8s_sandbox:
        path: "{{ sandbox_path | default(lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY')) }}"
        state: absent
      vars:
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
