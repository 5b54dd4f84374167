---
- name: Hold an election, unless this host has won one
  when: not _kube_scheduler_host.leads
  block:
    - name: Take the Lease from the leader
      kindred.cluster.kube_scheduler_lease:
        name: "{{ _kube_scheduler_host.plan.lease.name }}"
        namespace: "{{ _kube_scheduler_host.plan.lease.namespace }}"
        timeout: "{{ [kube_scheduler_timeout | int, 120] | max }}"
      delegate_to: localhost
      become: false

    - name: See whether this host has won
      kindred.cluster.kube_scheduler_host:
        step: verify
      register: _kube_scheduler_step

    - name: Note whether this host leads
      ansible.builtin.set_fact:
        _kube_scheduler_host: "{{ _kube_scheduler_host | combine({'leads': _kube_scheduler_step.leader}) }}"
