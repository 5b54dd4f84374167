---
# This project's tests bring their own cluster. With a cluster of yours, delete this file.
- name: Start or stop the test cluster
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run the one-node cluster in the background
      ansible.builtin.command:
        argv: >-
          {{ [ansible_playbook_python, '-m', 'tests.support.harness.background', step, kubeconfig | dirname]
             + (['tests.support.node.python_image:node_with_python'] if step == 'start' else []) }}
        chdir: "{{ playbook_dir }}/../../.."
      changed_when: true
