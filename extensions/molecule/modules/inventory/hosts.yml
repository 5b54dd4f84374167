---
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
  vars:
    checkout: "{{ playbook_dir }}/../../.."
    folder: "{{ lookup('env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/cluster"
    kubeconfig: "{{ folder }}/admin.kubeconfig"
