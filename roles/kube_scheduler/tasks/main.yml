---
- name: Refuse variables that do not go together
  ansible.builtin.fail:
    msg: "{{ item.message }}"
  when: item.found
  loop:
    - found: >-
        {{ (kube_scheduler_setup == 'openshift') != (kube_scheduler_openshift_profile is defined)
           or (kube_scheduler_setup == 'openshift' and [kube_scheduler_src, kube_scheduler_config, kube_scheduler_profiles] is any) }}
      message: The set-up 'openshift' takes kube_scheduler_openshift_profile and no config. The other set-ups take only a config.
    - found: "{{ kube_scheduler_setup != 'deployment' and kube_scheduler_state == 'absent' }}"
      message: Only a second scheduler, which is the set-up 'deployment', can be removed. Unset kube_scheduler_state.
    - found: "{{ kube_scheduler_hand_over | bool and not kube_scheduler_canary | bool }}"
      message: kube_scheduler_hand_over proves each host with a canary. Set kube_scheduler_canary too.
  loop_control:
    label: variables

- name: Start from a clean state
  ansible.builtin.set_fact:
    _kube_scheduler_run:
      hosts: "{{ ansible_play_batch }}"
      holder: "{{ kube_scheduler_lock_holder or 'kube_scheduler-' ~ inventory_hostname ~ '-' ~ 999999999999 | random }}"
      locks: "{{ _kube_scheduler_lock_order if kube_scheduler_lock | bool and not ansible_check_mode else [] }}"
    _kube_scheduler_locks: {}
    kube_scheduler_result: {changed: [], proven: [], unproven: []}
  run_once: true  # noqa: run-once[task]
  vars:
    _kube_scheduler_lock_order:
      - {name: kindred-node-allocation, mode: shared}
      - {name: kindred-kube-scheduler, mode: exclusive}

- name: Roll out under the locks
  module_defaults:
    # By module, because defaults for the group would replace the play's, and lead to another cluster.
    kindred.cluster.k8s_lock: >-
      {{ kube_scheduler_connection | combine({'namespace': kube_scheduler_lock_namespace, 'holder': _kube_scheduler_run.holder}) }}
    kindred.cluster.kube_scheduler_canary: "{{ kube_scheduler_connection | combine(_kube_scheduler_canary) }}"
    kindred.cluster.kube_scheduler_cluster_info: "{{ kube_scheduler_connection }}"
    kindred.cluster.kube_scheduler_deployment: "{{ kube_scheduler_connection }}"
    kindred.cluster.kube_scheduler_kubeadm: "{{ kube_scheduler_connection }}"
    kindred.cluster.kube_scheduler_lease: "{{ kube_scheduler_connection }}"
    kindred.cluster.kube_scheduler_openshift: "{{ kube_scheduler_connection }}"
    kindred.cluster.kube_scheduler_info: "{{ kube_scheduler_endpoint }}"
  block:
    # The checks are under the locks too, because a rollback restores what they saw.
    - name: Take the locks
      kindred.cluster.k8s_lock:
        name: "{{ item.name }}"
        mode: "{{ item.mode }}"
        # The first must outlast the wait for the second.
        ttl: "{{ kube_scheduler_lock_ttl | int + (kube_scheduler_lock_wait_timeout | int if item.mode == 'shared' else 0) }}"
        wait_timeout: "{{ kube_scheduler_lock_wait_timeout }}"
      loop: "{{ _kube_scheduler_run.locks }}"
      when: _kube_scheduler_locks is not failed
      register: _kube_scheduler_locks
      run_once: true  # noqa: run-once[task]
      delegate_to: localhost
      become: false
      changed_when: false

    - name: Check and change the scheduler
      ansible.builtin.include_tasks: "{{ 'hosts' if kube_scheduler_setup in ['kubeadm', 'service'] else 'cluster' }}.yml"
  always:
    - name: Release the locks
      kindred.cluster.k8s_lock:
        name: "{{ item.name }}"
        state: released
      loop: "{{ _kube_scheduler_locks.results | default([]) | selectattr('expires', 'defined') | map(attribute='item') | reverse | list }}"
      run_once: true  # noqa: run-once[task]
      delegate_to: localhost
      become: false
      changed_when: false
