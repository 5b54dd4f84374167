---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read what was made
      kindred.cluster.k8s_info:
        kubeconfig: "{{ kubeconfig }}"
        kind: "{{ item }}"
        namespace: shop
      loop: [subscriptions.operators.coreos.com, subscriptions.messaging.knative.dev, Service, Deployment]
      register: found

    - name: The Subscription is in the preferred group alone, and the Deployment is ready
      ansible.builtin.assert:
        that:
          - found.results | map(attribute='resources') | map('length') == [1, 0, 1, 1]
          - found.results[-1].resources[0].status.readyReplicas == 1
