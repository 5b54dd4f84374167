---
- name: Roll this host back
  when: inventory_hostname == _kube_scheduler_turn and _kube_scheduler_host.plan.due
  block:
    - name: Renew the locks, which fails if kube_scheduler_lock_ttl was too short
      kindred.cluster.k8s_lock:
        name: "{{ item.name }}"
        mode: "{{ item.mode }}"
        ttl: "{{ kube_scheduler_lock_ttl }}"
        wait_timeout: 0
      loop: "{{ _kube_scheduler_run.locks }}"
      register: _kube_scheduler_step
      failed_when: _kube_scheduler_step is failed or (item.mode == 'exclusive' and not _kube_scheduler_step.renewed)
      changed_when: false
      delegate_to: localhost
      become: false

    - name: Put the old files back
      kindred.cluster.kube_scheduler_host:
        step: restore
      register: _kube_scheduler_step

    - name: Keep the log
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'log': _kube_scheduler_step.log, 'restored': _kube_scheduler_step.changed}) }}"

    - name: Restart the service with its old config
      ansible.builtin.service:
        name: "{{ kube_scheduler_service }}"
        state: restarted
      when: kube_scheduler_setup == 'service' and _kube_scheduler_host.restored

    - name: Wait until the old scheduler is healthy
      kindred.cluster.kube_scheduler_host:
        step: verify_restored
        previous: "{{ _kube_scheduler_step }}"
      register: _kube_scheduler_step
      when: _kube_scheduler_host.restored

    - name: Note the outcome
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'rollback': _kube_scheduler_step.msg}) }}"
      when: _kube_scheduler_host.restored
  rescue:
    - name: Note that the rollback failed
      ansible.builtin.set_fact:
        _kube_scheduler_host: >-
          {{ _kube_scheduler_host | combine({'rollback_failure': {'task': ansible_failed_task.name, 'result': ansible_failed_result}}) }}
