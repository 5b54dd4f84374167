---
- name: Run an OpenShift Template on plain Kubernetes, then scale and roll back
  hosts: localhost
  gather_facts: false
  vars:
    shop:
      kind: Template
      parameters:
        - {name: VERSION, required: true}
        - {name: PASSWORD, generate: expression, from: "[a-zA-Z0-9]{24}"}
      objects:
        - {apiVersion: v1, kind: Namespace, metadata: {name: storefront}}
        - {apiVersion: v1, kind: Secret, metadata: {name: shop}, stringData: {password: "${PASSWORD}"}}
        - apiVersion: apps/v1
          kind: Deployment
          metadata: {name: shop}
          spec:
            selector: {matchLabels: {app: shop}}
            template:
              metadata: {labels: {app: shop}}
              spec: {containers: [{name: shop, image: "shop:${VERSION}"}]}
  tasks:
    - name: Install version 1, then version 2
      kindred.cluster.openshift_process:
        definition: "{{ shop }}"
        parameters: {VERSION: "{{ item }}"}
        namespace_target: storefront
        state: present
        wait: true
      loop: ["1", "2"]
      register: installed

    - name: Go back to version 1
      kindred.cluster.k8s_rollback: {kind: deploy, name: shop, namespace: storefront, wait: true}

    - name: Run three of it
      kindred.cluster.k8s_scale: {kind: deploy, name: shop, namespace: storefront, replicas: 3, wait_timeout: 120}
      register: scaled

    - name: Show that the upgrade kept the generated password, and what runs now
      ansible.builtin.debug:
        msg:
          - "Passwords generated in two runs: {{ installed.results | map(attribute='resources.1.stringData.password') | unique | length }}"
          - "Ready: {{ scaled.result.status.readyReplicas }} Pods of {{ scaled.result.spec.template.spec.containers[0].image }}"
