---
- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Start a control plane, and the scheduler from the manifest that kubeadm writes
      ansible.builtin.command:
        argv:
          - "{{ ansible_playbook_python }}"
          - -m
          - tests.support.harness.background
          - start
          - "{{ folder }}"
          - "tests.support.stand_ins.kube_scheduler_hosts:kubeadm_cluster"
        chdir: "{{ checkout }}"
      changed_when: true
