---
# A lock that is given back leaves nothing changed. The first must outlast the wait for the second.
- name: Take the locks, in the collection's order
  delegate_to: localhost
  become: false
  block:
    - name: Share the node allocation lock
      kindred.cluster.k8s_lock:
        name: kindred-node-allocation
        mode: shared
        namespace: "{{ kube_scheduler_lock_namespace }}"
        holder: "{{ _kube_scheduler_holder }}"
        ttl: "{{ kube_scheduler_lock_ttl | int + kube_scheduler_lock_wait_timeout | int }}"
        wait_timeout: "{{ kube_scheduler_lock_wait_timeout }}"
      changed_when: false

    - name: Note the node allocation lock
      ansible.builtin.set_fact:
        _kube_scheduler_held: [kindred-node-allocation]

    - name: Take the rollout's lock
      kindred.cluster.k8s_lock:
        name: kindred-kube-scheduler
        namespace: "{{ kube_scheduler_lock_namespace }}"
        holder: "{{ _kube_scheduler_holder }}"
        ttl: "{{ kube_scheduler_lock_ttl }}"
        wait_timeout: "{{ kube_scheduler_lock_wait_timeout }}"
      changed_when: false

    - name: Note the rollout's lock
      ansible.builtin.set_fact:
        _kube_scheduler_held: [kindred-node-allocation, kindred-kube-scheduler]
