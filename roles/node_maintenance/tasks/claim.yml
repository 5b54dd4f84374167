---
- name: Ask for the claim
  module_defaults:
    kindred.cluster.k8s_node_claim: "{{ _node_maintenance_claim_options }}"
  delegate_to: "{{ node_maintenance_delegate }}"
  become: false
  block:
    - name: Claim the node if it is free now
      kindred.cluster.k8s_node_claim:
      register: _node_maintenance_try
      changed_when: false

    - name: Tell the other hosts
      ansible.builtin.set_fact:
        _node_maintenance_phase: "{{ 'claimed' if _node_maintenance_try.nodes else 'waiting' }}"
        _node_maintenance_deadline: "{{ _node_maintenance_deadline or now().timestamp() + node_maintenance_claim_timeout | int }}"

    # In check mode no claim is ever freed. Under the free strategy a host may reach its last round unserved.
    - name: Wait for the claim, if no host of this run has one
      kindred.cluster.k8s_node_claim:
        wait_timeout: "{{ [0, (_node_maintenance_deadline | float - now().timestamp()) | round | int] | max }}"
      register: _node_maintenance_wait
      changed_when: false
      when:
        - _node_maintenance_phase == 'waiting'
        - >-
          ansible_check_mode or _node_maintenance_rounds_left == 1
          or (not _node_maintenance_working and inventory_hostname == _node_maintenance_waiting | first)
  always:
    - name: Note the outcome
      ansible.builtin.set_fact:
        _node_maintenance_phase: >-
          {{ 'refused' if _node_maintenance_try is failed
          else _node_maintenance_phase if _node_maintenance_wait is skipped
          else 'claimed' if _node_maintenance_wait.nodes | default([]) else 'refused' }}

- name: Give up without a claim
  ansible.builtin.fail:
    msg: >-
      Node {{ node_maintenance_node }} could not be claimed, and was not touched. {{ _node_maintenance_wait.msg }}
      Run the play again later, or raise node_maintenance_claim_timeout.
  when: _node_maintenance_phase == 'refused'

- name: Restart the timeout, since another host is making progress
  ansible.builtin.set_fact:
    _node_maintenance_deadline: 0
  when: _node_maintenance_phase == 'waiting' and _node_maintenance_working is truthy
