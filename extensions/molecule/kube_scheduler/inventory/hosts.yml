---
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_python_interpreter: "{{ ansible_playbook_python }}"
      ansible_pipelining: true
  vars:
    checkout: "{{ playbook_dir }}/../../.."
    folder: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/cluster"
    kube_scheduler_canary: true
    kube_scheduler_profiles:
      - {name: default-scheduler, preset: spread}
      - {name: packer, preset: binpack}
