---
- name: Verify
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Check that the work was done on empty nodes, and that all is back in service
      ansible.builtin.assert:
        that:
          - nodes | map(attribute='metadata.labels.upgraded', default='no') == ['cordoned-True.pods-0', 'cordoned-True.pods-0', 'no']
          - nodes | selectattr('spec.unschedulable', 'defined') | length == 0
          - pods | map(attribute='spec.nodeName') == ['node-3', 'node-3', 'node-3']
          - locks | map(attribute='metadata.name') == ['kindred-claim-node-1', 'kindred-claim-node-2', 'kindred-node-allocation']
          - locks | selectattr('spec.holderIdentity', 'defined') | length == 0
      vars:
        nodes: "{{ query('kindred.cluster.k8s', kubeconfig=kubeconfig, kind='Node') }}"
        pods: "{{ query('kindred.cluster.k8s', kubeconfig=kubeconfig, kind='Pod') }}"
        locks: "{{ query('kindred.cluster.k8s', kubeconfig=kubeconfig, kind='Lease', label_selector='app.kubernetes.io/managed-by=kindred.cluster') }}"
