---
- name: Find what a Kubernetes upgrade would break
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check old manifests against Kubernetes 1.26, which needs no cluster
      kindred.cluster.k8s_upgrade_info:
        kubernetes_version: "1.26"
        sources: [manifest]
        definition:
          - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web}}
          - {apiVersion: autoscaling/v2beta2, kind: HorizontalPodAutoscaler, metadata: {name: web}}
          - {apiVersion: policy/v1beta1, kind: PodSecurityPolicy, metadata: {name: restricted}}
      register: upgrade

    - name: Show what to write instead
      ansible.builtin.debug:
        msg: "{{ upgrade.report }}"
