---
# A claim and a cordon that the role undoes again are not reported as changes.
- name: Take the node out of service and back
  block:
    - name: Empty the node
      module_defaults:
        kindred.cluster.k8s_drain: "{{ node_maintenance_connection }}"
      delegate_to: "{{ node_maintenance_delegate }}"
      become: false
      block:
        - name: Cordon the node
          kindred.cluster.k8s_drain:
            name: "{{ node_maintenance_node }}"
            state: cordon
          register: _node_maintenance_cordon
          changed_when: false

        - name: Drain the node
          kindred.cluster.k8s_drain:
            name: "{{ node_maintenance_node }}"
            delete_options: "{{ _node_maintenance_delete_options }}"
            pod_selectors: "{{ node_maintenance_pod_selectors }}"
          register: _node_maintenance_drain
          changed_when: _node_maintenance_drain.pods | default([]) | length > 0

    - name: Keep the claim for the tasks
      ansible.builtin.import_tasks: renew.yml

    - name: Run the maintenance tasks
      ansible.builtin.include_tasks: "{{ _node_maintenance_file }}"

    # A restart that the tasks notified belongs inside the maintenance, not at the end of the play.
    - name: Run the handlers that were notified
      ansible.builtin.meta: flush_handlers

    - name: Wait for the node to come back
      ansible.builtin.import_tasks: ready.yml

    - name: Keep the claim for the uncordon
      ansible.builtin.import_tasks: renew.yml

    - name: Uncordon the node if this run cordoned it
      kindred.cluster.k8s_drain:
        name: "{{ node_maintenance_node }}"
        state: uncordon
      module_defaults:
        kindred.cluster.k8s_drain: "{{ node_maintenance_connection }}"
      delegate_to: "{{ node_maintenance_delegate }}"
      become: false
      changed_when: false
      when: not _node_maintenance_cordon.was_cordoned
  rescue:
    - name: Note which task failed
      ansible.builtin.set_fact:
        _node_maintenance_failure: "{{ ansible_failed_task.name | default('', true) or ansible_failed_task.action | default('a handler') }}"

# After a failure too: the cordon keeps the node counted against the budget, and a repair run can claim it at once.
- name: Release the claim
  kindred.cluster.k8s_node_claim:
    state: released
    holder: "{{ _node_maintenance_holder }}"
    namespace: "{{ node_maintenance_namespace }}"
    nodes: ["{{ node_maintenance_node }}"]
  module_defaults:
    kindred.cluster.k8s_node_claim: "{{ node_maintenance_connection }}"
  delegate_to: "{{ node_maintenance_delegate }}"
  become: false
  register: _node_maintenance_release
  changed_when: false
  ignore_errors: true

- name: End this host's turn
  ansible.builtin.set_fact:
    _node_maintenance_phase: done

- name: Say what is left to do
  ansible.builtin.fail:
    msg: "{{ lookup('ansible.builtin.template', role_path ~ '/templates/advice.txt.j2').split() | join(' ') }}"
  when: _node_maintenance_failure is truthy or _node_maintenance_release is failed
