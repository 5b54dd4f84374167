---
- name: Destroy
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Remove the instances' Pods
      kindred.cluster.k8s:
        kubeconfig: "{{ kubeconfig }}"
        kind: Pod
        namespace: "{{ pod_namespace }}"
        name: "{{ item }}"
        state: absent
        wait: true
      loop: "{{ groups.instances }}"
      when: kubeconfig is file

- name: Stop the test cluster
  ansible.builtin.import_playbook: test_cluster.yml
  vars:
    step: stop
