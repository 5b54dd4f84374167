---
- name: Check the variables
  ansible.builtin.import_tasks: variables.yml

- name: Check, then roll out
  module_defaults:
    # By module, because defaults for the group would replace the play's, and lead to another cluster.
    kindred.cluster.k8s: "{{ kube_scheduler_connection }}"
    kindred.cluster.k8s_info: "{{ kube_scheduler_connection }}"
    kindred.cluster.k8s_cluster_info: "{{ kube_scheduler_connection }}"
    kindred.cluster.k8s_lock: "{{ kube_scheduler_connection }}"
    kindred.cluster.kube_scheduler_config: "{{ _kube_scheduler_check_options }}"
    kindred.cluster.kube_scheduler_info: "{{ _kube_scheduler_endpoint }}"
  block:
    # The checks are under the locks too, because a rollback restores what they saw.
    - name: Take the locks
      ansible.builtin.include_tasks: lock.yml
      when: _kube_scheduler_locks and inventory_hostname == _kube_scheduler_members | first

    - name: Check the config and what runs now
      ansible.builtin.include_tasks: "{{ _kube_scheduler_steps }}/check.yml"
      when:
        - inventory_hostname in _kube_scheduler_members
        - not _kube_scheduler_locks or hostvars[_kube_scheduler_members | first]._kube_scheduler_held | length == 2

    - name: Go on only if every host passed its checks
      ansible.builtin.assert:
        that: _kube_scheduler_phases | unique == ['checked']
        fail_msg: Another host failed its checks or could not take the locks, so no scheduler was touched. Correct what that host reports.
        quiet: true

    - name: Roll out
      ansible.builtin.include_tasks: rollout.yml
      when:
        - not ansible_check_mode
        - _kube_scheduler_member_vars | map(attribute='_kube_scheduler_due') is any

    - name: Keep the flag and the mount through kubeadm upgrade
      ansible.builtin.include_tasks: host/kubeadm_config.yml
      when:
        - kube_scheduler_setup == 'kubeadm' and kube_scheduler_update_kubeadm_config | bool
        - inventory_hostname == _kube_scheduler_members | last
  always:
    - name: Release the locks
      kindred.cluster.k8s_lock:
        name: "{{ item }}"
        namespace: "{{ kube_scheduler_lock_namespace }}"
        holder: "{{ _kube_scheduler_holder }}"
        state: released
      loop: "{{ hostvars[_kube_scheduler_members | first]._kube_scheduler_held | reverse }}"
      run_once: true  # noqa: run-once[task]
      delegate_to: localhost
      become: false
      changed_when: false
