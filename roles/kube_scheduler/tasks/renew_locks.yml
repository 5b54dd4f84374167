---
- name: Renew the locks
  kindred.cluster.k8s_lock:
    name: "{{ item.name }}"
    mode: "{{ item.mode }}"
    namespace: "{{ kube_scheduler_lock_namespace }}"
    holder: "{{ _kube_scheduler_holder }}"
    ttl: "{{ kube_scheduler_lock_ttl }}"
    wait_timeout: 0
  loop:
    - {name: kindred-node-allocation, mode: shared}
    - {name: kindred-kube-scheduler, mode: exclusive}
  delegate_to: localhost
  become: false
  changed_when: false
  register: _kube_scheduler_renewal

- name: See that the rollout's lock never lapsed
  ansible.builtin.assert:
    that: _kube_scheduler_renewal.results[1].renewed
    fail_msg: The lock had expired, so another rollout may have been here. Raise kube_scheduler_lock_ttl and run again.
    quiet: true
