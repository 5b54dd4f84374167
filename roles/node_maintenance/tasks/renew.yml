---
- name: Renew the claim
  kindred.cluster.k8s_node_claim:
  module_defaults:
    kindred.cluster.k8s_node_claim: "{{ _node_maintenance_claim_options }}"
  delegate_to: "{{ node_maintenance_delegate }}"
  become: false
  register: _node_maintenance_renewal
  changed_when: false
  failed_when: not _node_maintenance_renewal.nodes | default([])
  when: not ansible_check_mode
