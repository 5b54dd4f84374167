---
all:
  hosts:
    localhost:
  children:
    workers:
      hosts:
        node-1:
        node-2:
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
    sandbox_nodes: 3
    kubeconfig: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/kindred-sandbox/admin.kubeconfig"
