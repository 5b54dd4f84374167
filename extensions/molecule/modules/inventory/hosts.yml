---
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
  vars:
    checkout: "{{ playbook_dir }}/../../.."
    sandbox_nodes: 3
    kubeconfig: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/kindred-sandbox/admin.kubeconfig"
