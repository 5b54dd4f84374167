---
- name: Stop the rollout
  ansible.builtin.set_fact:
    _kube_scheduler_phase: failed
    _kube_scheduler_report: ["{{ lookup('ansible.builtin.template', 'cause.j2') | trim }}"]

- name: Add the scheduler's log to the cause
  when: _kube_scheduler_steps == 'host' and _kube_scheduler_touched
  block:
    - name: Read the end of the scheduler's log
      ansible.builtin.command:
        argv: "{{ kube_scheduler_log_command or _kube_scheduler_log_commands[kube_scheduler_setup] }}"
      register: _kube_scheduler_log
      changed_when: false
      failed_when: false

    - name: Keep the log
      ansible.builtin.set_fact:
        _kube_scheduler_report: "{{ _kube_scheduler_report + ['The log ends with:', _kube_scheduler_log.stdout] }}"
      when: _kube_scheduler_log.stdout | default('') is truthy
