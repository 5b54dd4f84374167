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
    checkout: "{{ playbook_dir }}/../../.."
    folder: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/cluster"
    kubeconfig: "{{ folder }}/admin.kubeconfig"
