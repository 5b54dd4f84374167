---
- name: Take this host's turn, unless an earlier host failed
  when:
    - inventory_hostname == _kube_scheduler_turn
    - _kube_scheduler_phases[:_kube_scheduler_members.index(inventory_hostname)] | reject('==', 'proven') | length == 0
  block:
    - name: Renew the locks
      ansible.builtin.include_tasks: renew_locks.yml
      when: _kube_scheduler_locks and _kube_scheduler_due and _kube_scheduler_members | length > 1

    - name: Change the scheduler and prove the change
      ansible.builtin.include_tasks: "{{ _kube_scheduler_steps }}/change.yml"
      when: _kube_scheduler_due

    - name: Prove that the profiles which every host has still work
      ansible.builtin.include_tasks: canary.yml
      when:
        - kube_scheduler_canary | bool and _kube_scheduler_due
        - _kube_scheduler_steps == 'host' and inventory_hostname != ansible_play_hosts | last
      vars:
        _kube_scheduler_all_served: "{{ _kube_scheduler_member_vars | map(attribute='_kube_scheduler_served') | reject('none') }}"
        _kube_scheduler_canaries: >-
          {%- set common = [] -%}
          {%- for profile in _kube_scheduler_wanted_profiles -%}
          {%-   if _kube_scheduler_all_served and _kube_scheduler_all_served | reject('contains', profile) | length == 0 -%}
          {%-     set _ = common.append(profile) -%}
          {%-   endif -%}
          {%- endfor -%}
          {{ common }}

    - name: Let the next host go
      ansible.builtin.set_fact:
        _kube_scheduler_phase: proven
  rescue:
    - name: Note the failure
      ansible.builtin.include_tasks: note_failure.yml
