---
- name: Start a sandbox
  ansible.builtin.import_playbook: kindred.cluster.sandbox_create

- name: Create
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Run three replicas, of which one may be missing
      kindred.cluster.k8s:
        kubeconfig: "{{ kubeconfig }}"
        namespace: default
        wait: true
        definition:
          - apiVersion: apps/v1
            kind: Deployment
            metadata: {name: web}
            spec:
              replicas: 3
              selector:
                matchLabels: {app: web}
              template:
                metadata:
                  labels: {app: web}
                spec:
                  containers: [{name: main, image: web}]
          - apiVersion: policy/v1
            kind: PodDisruptionBudget
            metadata: {name: web}
            spec:
              maxUnavailable: 1
              selector:
                matchLabels: {app: web}
