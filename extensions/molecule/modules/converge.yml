---
- name: Converge
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/kindred.cluster.k8s:
      kubeconfig: "{{ kubeconfig }}"
      prefer_groups: [operators.coreos.com]
  tasks:
    - name: Apply a Namespace, a ConfigMap and two CRDs that share a kind, with an object of that kind
      kindred.cluster.k8s:
        definition:
          - "{{ lookup('file', checkout ~ '/docs/examples/demo/files/shop.yaml') }}"
          - {kind: Subscription, metadata: {name: orders, namespace: shop}}
        apply: true

    - name: Install a bundle
      kindred.cluster.k8s_bundle:
        name: web
        namespace: shop
        definition:
          apiVersion: apps/v1
          kind: Deployment
          metadata: {name: web}
          spec:
            selector:
              matchLabels: {app: web}
            template:
              metadata:
                labels: {app: web}
              spec:
                containers: [{name: main, image: web}]

    - name: Put a Service before it
      kindred.cluster.k8s_service:
        name: web
        namespace: shop
        selector: {app: web}
        ports: [{port: 80}]
