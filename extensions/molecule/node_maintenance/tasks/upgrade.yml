---
- name: Label the node with its state during the work
  kindred.cluster.k8s:
    kubeconfig: "{{ kubeconfig }}"
    state: patched
    kind: Node
    name: "{{ inventory_hostname }}"
    definition:
      metadata:
        labels:
          upgraded: "cordoned-{{ node.spec.unschedulable | default(false) }}.pods-{{ pods | length }}"
  vars:
    node: "{{ lookup('kindred.cluster.k8s', kubeconfig=kubeconfig, kind='Node', resource_name=inventory_hostname) }}"
    pods: "{{ query('kindred.cluster.k8s', kubeconfig=kubeconfig, kind='Pod', field_selector='spec.nodeName=' ~ inventory_hostname) }}"
