---
- name: Take this host's turn, unless an earlier host failed
  when: inventory_hostname == _kube_scheduler_turn and inventory_hostname == _kube_scheduler_rollout.turn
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

    - name: Keep the old files and write the new ones
      kindred.cluster.kube_scheduler_host:
        step: write
      register: _kube_scheduler_step

    - name: Restart the service
      ansible.builtin.service:
        name: "{{ kube_scheduler_service }}"
        state: restarted
      when: kube_scheduler_setup == 'service' and _kube_scheduler_host.plan.restart

    - name: Wait until the scheduler is healthy and has the new config
      kindred.cluster.kube_scheduler_host:
        step: verify
        previous: "{{ _kube_scheduler_step }}"
      register: _kube_scheduler_step

    - name: Note whether this host leads
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'leads': _kube_scheduler_step.leader}) }}"

    # An election cannot be steered, so it may take several.
    - name: Hand the Lease over to this host
      ansible.builtin.include_tasks: hand_over.yml
      loop: "{{ range(12) | list }}"
      loop_control:
        loop_var: _kube_scheduler_election
      when: kube_scheduler_hand_over | bool and _kube_scheduler_host.plan.due and not _kube_scheduler_host.leads

    # Another leader may still have its old config.
    - name: Have a Pod bound by each profile that the leader is sure to serve
      kindred.cluster.kube_scheduler_canary:
        profiles: "{{ _kube_scheduler_host.plan.profiles if _kube_scheduler_host.leads else _kube_scheduler_rollout.common_profiles }}"
      when: kube_scheduler_canary | bool and _kube_scheduler_host.plan.due
      delegate_to: localhost
      become: false

    - name: Let the next host go
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'passed': true, 'proven': kube_scheduler_canary | bool and _kube_scheduler_host.leads}) }}"
  rescue:
    - name: Stop the rollout
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'failure': {'task': ansible_failed_task.name, 'result': ansible_failed_result}}) }}"
