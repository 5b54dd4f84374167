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

    # A node stays Ready for most of a minute after its kubelet stops. Only a new heartbeat shows that it runs.
    - name: Read the kubelet's last heartbeat, if there is one that this user may read
      kindred.cluster.k8s_info: &heartbeat
        api_version: coordination.k8s.io/v1
        kind: Lease
        namespace: kube-node-lease
        name: "{{ node_maintenance_node }}"
      register: _node_maintenance_last_beat
      failed_when: _node_maintenance_last_beat is failed and _node_maintenance_last_beat.status | default(0) != 403

    - name: Wait for the kubelet's next heartbeat
      kindred.cluster.k8s_info: *heartbeat
      vars:
        _node_maintenance_is_alive: >-
          {{ _node_maintenance_beat.resources | default([]) | map(attribute='spec.renewTime')
             | reject('==', _node_maintenance_last_beat.resources[0].spec.renewTime) | list | length > 0 }}
      register: _node_maintenance_beat
      until: _node_maintenance_is_alive | bool or now().timestamp() > _node_maintenance_ready_by | float
      retries: "{{ node_maintenance_ready_timeout }}"
      delay: 2
      failed_when: not _node_maintenance_is_alive | bool
      when: _node_maintenance_last_beat.resources[0].spec.renewTime is defined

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
