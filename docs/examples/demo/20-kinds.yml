---
- name: Apply manifests, twice
  hosts: localhost
  gather_facts: false
  tasks:
    - name: The first run creates a Namespace, a ConfigMap and two CRDs
      kindred.cluster.k8s:
        src: shop.yaml

    - name: The second run changes nothing
      kindred.cluster.k8s:
        src: shop.yaml

- name: Two CRDs share the kind Subscription
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Try to delete a Subscription without saying which
      kindred.cluster.k8s:
        state: absent
        kind: Subscription
        namespace: shop
        name: orders
      register: refused
      failed_when: refused.candidates is not defined

    - name: The task stopped, with this report
      ansible.builtin.debug:
        msg: "{{ refused.msg }}"

    - name: With prefer_groups the kind is settled
      kindred.cluster.k8s:
        kind: Subscription
        namespace: shop
        name: orders
        prefer_groups: [messaging.knative.dev]

- name: On OpenShift 3.6 (a replay server) three resources are v1 DeploymentConfig
  hosts: localhost
  gather_facts: false
  module_defaults:
    group/kindred.cluster.k8s:
      host: "{{ openshift_3_6 }}"
      api_key: demo-token
  tasks:
    - name: Ask what the kind means
      kindred.cluster.k8s_kind_info:
        api_version: v1
        kind: DeploymentConfig
      register: answer

    - name: A task that uses it goes to the right one, and warns with this report
      ansible.builtin.debug:
        msg: "{{ answer.report }}"

- name: Before an upgrade, find what will stop resolving
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check the cluster and two old manifests against Kubernetes 1.34
      kindred.cluster.k8s_upgrade_info:
        kubernetes_version: "1.34"
        definition:
          - {apiVersion: batch/v1beta1, kind: CronJob, metadata: {namespace: shop, name: report}}
          - {apiVersion: v1, kind: Endpoints, metadata: {namespace: shop, name: database}}
      register: upgrade

    - name: The report says what to write instead
      ansible.builtin.debug:
        msg: "{{ upgrade.report }}"
