---
- name: Start the test cluster
  ansible.builtin.import_playbook: test_cluster.yml
  vars:
    step: start

- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Make the namespace
      kindred.cluster.k8s:
        kubeconfig: "{{ kubeconfig }}"
        kind: Namespace
        name: "{{ pod_namespace }}"

    - name: Wait until the namespace can take Pods
      kindred.cluster.k8s_info:
        kubeconfig: "{{ kubeconfig }}"
        kind: ServiceAccount
        namespace: "{{ pod_namespace }}"
        name: default
        wait: true

    - name: Make a Pod for each instance
      kindred.cluster.k8s:
        kubeconfig: "{{ kubeconfig }}"
        kind: Pod
        namespace: "{{ pod_namespace }}"
        name: "{{ item }}"
        definition:
          spec:
            terminationGracePeriodSeconds: 0
            containers:
              - name: instance
                image: "{{ hostvars[item].image }}"
                command: [sleep, "86400"]
        wait: true
      loop: "{{ groups.instances }}"
