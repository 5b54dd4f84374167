---
- name: Wait within one timeout
  module_defaults:
    kindred.cluster.k8s_info: "{{ node_maintenance_connection }}"
  delegate_to: "{{ node_maintenance_delegate }}"
  become: false
  when: not ansible_check_mode
  block:
    - name: Start the timeout
      ansible.builtin.set_fact:
        _node_maintenance_ready_by: "{{ now().timestamp() + node_maintenance_ready_timeout | int }}"

    # The node may be the one that runs the API server.
    - name: Wait until the API server answers
      kindred.cluster.k8s_info:
        api_version: v1
        kind: Node
        name: "{{ node_maintenance_node }}"
      register: _node_maintenance_answer
      until: _node_maintenance_answer is succeeded or now().timestamp() > _node_maintenance_ready_by | float
      retries: "{{ node_maintenance_ready_timeout }}"
      delay: 2

    - name: Wait until the node is ready
      kindred.cluster.k8s_info:
        api_version: v1
        kind: Node
        name: "{{ node_maintenance_node }}"
        wait: true
        wait_condition: {type: Ready}
        wait_timeout: "{{ [0, (_node_maintenance_ready_by | float - now().timestamp()) | round | int] | max }}"
      register: _node_maintenance_ready
      failed_when: not _node_maintenance_ready.resources | default([])
