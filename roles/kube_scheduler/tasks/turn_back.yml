---
- name: Roll this host back
  when: inventory_hostname == _kube_scheduler_turn and _kube_scheduler_touched
  block:
    - name: Renew the locks
      ansible.builtin.include_tasks: renew_locks.yml
      when: _kube_scheduler_locks

    - name: Put back what was there
      ansible.builtin.include_tasks: "{{ _kube_scheduler_steps }}/roll_back.yml"

    - name: Mark the rollout as finished
      ansible.builtin.include_tasks: "{{ _kube_scheduler_steps }}/finish.yml"

    - name: Report the rollback
      ansible.builtin.set_fact:
        _kube_scheduler_report: "{{ _kube_scheduler_report + [inventory_hostname ~ ': rolled back. ' ~ _kube_scheduler_outcome] }}"
  rescue:
    - name: Report that the rollback failed
      ansible.builtin.set_fact:
        _kube_scheduler_report: "{{ _kube_scheduler_report + [_kube_scheduler_line] }}"
      vars:
        _kube_scheduler_line: >-
          {{ inventory_hostname }}: THE ROLLBACK FAILED TOO. {{ lookup('ansible.builtin.template', 'cause.j2') | trim }}
          The record of the old state is kept. Remove the cause and run again.
