---
- name: Verify that scheduling has resumed, with both profiles
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/kindred.cluster.k8s:
      kubeconfig: "{{ folder }}/admin.kubeconfig"
  tasks:
    - name: Read where the host's files are
      ansible.builtin.include_vars: "{{ folder }}/host.json"

    - name: Run six replicas with each profile, one profile after the other
      kindred.cluster.k8s:
        wait: true
        definition:
          apiVersion: apps/v1
          kind: ReplicaSet
          metadata: {name: "{{ item }}", namespace: default}
          spec:
            replicas: 6
            selector:
              matchLabels: {app: "{{ item }}"}
            template:
              metadata:
                labels: {app: "{{ item }}"}
              spec:
                schedulerName: "{{ item }}"
                containers:
                  - name: app
                    image: app
                    resources:
                      requests: {cpu: 300m, memory: 1Gi}
      loop: [default-scheduler, packer]

    - name: List their Pods
      kindred.cluster.k8s_info:
        kind: Pod
        namespace: default
        label_selectors: ["app={{ item }}"]
      loop: [default-scheduler, packer]
      register: pods

    - name: Read the scheduler
      kindred.cluster.kube_scheduler_info:
        url: "{{ kube_scheduler_endpoint.url }}"
        kubeconfig: "{{ kube_scheduler_endpoint.kubeconfig }}"
      register: scheduler

    - name: See that spread gives 2/2/2 and binpack 6/0/0
      ansible.builtin.assert:
        that:
          - pods.results[0].resources | groupby('spec.nodeName') | map('last') | map('length') == [2, 2, 2]
          - pods.results[1].resources | groupby('spec.nodeName') | map('last') | map('length') == [6]
          - scheduler.evaluations.packer.Score.NodeResourcesFit.count == 18
