---
# Every host includes every turn, and so they pass through the turns together and in order.
- name: Change one host at a time
  ansible.builtin.include_tasks: turn.yml
  loop: "{{ _kube_scheduler_run.hosts }}"
  loop_control:
    loop_var: _kube_scheduler_turn

- name: Prove the leader, now that every host has the new config
  when: kube_scheduler_canary | bool and _kube_scheduler_rollout.turn == ''
  block:
    - name: Find the leader
      kindred.cluster.kube_scheduler_host:
        step: verify
      register: _kube_scheduler_step

    # With `serial` the leader may be in an earlier batch.
    - name: Have a Pod bound by each profile
      kindred.cluster.kube_scheduler_canary:
        profiles: "{{ _kube_scheduler_host.plan.profiles }}"
      when: _kube_scheduler_step.leader or (inventory_hostname == ansible_play_hosts | last and ansible_play_hosts != ansible_play_batch)
      delegate_to: localhost
      become: false

    - name: Note that the leader is proven
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'proven': true}) }}"
      when: _kube_scheduler_step.leader
  rescue:
    - name: Stop the rollout
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'failure': {'task': ansible_failed_task.name, 'result': ansible_failed_result}}) }}"

- name: Roll back, from the last host to the first
  ansible.builtin.include_tasks: turn_back.yml
  loop: "{{ _kube_scheduler_run.hosts | reverse | list }}"
  loop_control:
    loop_var: _kube_scheduler_turn
  when: _kube_scheduler_rollout.turn != ''

- name: Fail with the cause
  ansible.builtin.fail:
    msg: "{{ _kube_scheduler_rollout.report }}"
  when: _kube_scheduler_rollout.turn != ''

- name: End the rollout
  kindred.cluster.kube_scheduler_host:
    step: finish
    unproven: "{{ _kube_scheduler_rollout.unproven if kube_scheduler_canary | bool else [] }}"

- name: Set kube_scheduler_result
  ansible.builtin.set_fact:
    kube_scheduler_result:
      changed: "{{ _kube_scheduler_rollout.due }}"
      proven: "{{ _kube_scheduler_rollout.proven }}"
      unproven: "{{ _kube_scheduler_rollout.unproven }}"
