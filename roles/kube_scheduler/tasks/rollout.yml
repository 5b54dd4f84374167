---
# Every host includes every turn, and so they pass through the turns together and in order.
- name: Change one host at a time
  ansible.builtin.include_tasks: turn.yml
  loop: "{{ _kube_scheduler_members }}"
  loop_control:
    loop_var: _kube_scheduler_turn

# Only the leader schedules, so a new profile is sure to be served only once the play's last host has it.
- name: Prove every profile
  when:
    - kube_scheduler_canary | bool and _kube_scheduler_all_proven
    - inventory_hostname == _kube_scheduler_members | last
    - _kube_scheduler_steps != 'host' or ansible_play_hosts | last in _kube_scheduler_members
  block:
    - name: Run a canary for each profile
      ansible.builtin.include_tasks: canary.yml
      vars:
        _kube_scheduler_canaries: "{{ _kube_scheduler_wanted_profiles }}"
  rescue:
    - name: Note the failure
      ansible.builtin.include_tasks: note_failure.yml

- name: Roll back, from the last host to the first
  ansible.builtin.include_tasks: turn_back.yml
  loop: "{{ _kube_scheduler_members | reverse }}"
  loop_control:
    loop_var: _kube_scheduler_turn
  when: not _kube_scheduler_all_proven

- name: Fail with the cause
  ansible.builtin.fail:
    msg: "{{ ([_kube_scheduler_headline] + _kube_scheduler_member_vars | map(attribute='_kube_scheduler_report') | reverse | flatten) | join('\n') }}"
  when: not _kube_scheduler_all_proven
  vars:
    _kube_scheduler_stopper: "{{ _kube_scheduler_member_vars | rejectattr('_kube_scheduler_phase', '==', 'proven') | first }}"
    _kube_scheduler_headline: >-
      The scheduler's rollout failed on {{ _kube_scheduler_stopper.inventory_hostname }}.
      {{ '' if _kube_scheduler_stopper._kube_scheduler_phase == 'failed' else 'The host was lost, and may be half changed. Run again when it is back.' }}

- name: Mark the rollout as finished
  ansible.builtin.include_tasks: "{{ _kube_scheduler_steps }}/finish.yml"
  when: _kube_scheduler_touched
