---
all:
  hosts:
    localhost:
      ansible_connection: local
      ansible_pipelining: true
      ansible_python_interpreter: "{{ checkout }}/.build/programs/python-host/bin/python3.9"
      checkout: "{{ (inventory_dir ~ '/../../../..') | realpath }}"
      folder: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}/heat"
      faults: [file, inside]
