---
# Each folder under tasks/ has the same four steps: check, change, roll_back and finish.
_kube_scheduler_steps: "{{ 'host' if kube_scheduler_setup in ['kubeadm', 'service'] else kube_scheduler_setup }}"
_kube_scheduler_member_vars: "{{ _kube_scheduler_members | map('extract', hostvars) }}"
_kube_scheduler_phases: "{{ _kube_scheduler_member_vars | map(attribute='_kube_scheduler_phase') }}"
_kube_scheduler_all_proven: "{{ _kube_scheduler_phases | unique == ['proven'] }}"

_kube_scheduler_locks: "{{ kube_scheduler_lock | bool and not ansible_check_mode }}"
_kube_scheduler_holder: "{{ hostvars[_kube_scheduler_members | first]._kube_scheduler_run }}"
_kube_scheduler_delay: "{{ [kube_scheduler_timeout | int // 100, 1] | max }}"
_kube_scheduler_retries: "{{ kube_scheduler_timeout | int // _kube_scheduler_delay }}"
# A short timeout must not make a good rollback look failed.
_kube_scheduler_rollback_timeout: "{{ [kube_scheduler_timeout | int, 120] | max }}"
_kube_scheduler_rollback_retries: "{{ _kube_scheduler_rollback_timeout // _kube_scheduler_delay }}"

_kube_scheduler_check_options: >-
  {{ ({'src': kube_scheduler_src} if kube_scheduler_src
      else {'config': kube_scheduler_config, 'profiles': kube_scheduler_profiles})
     | combine({'extra_plugins': kube_scheduler_extra_plugins, 'strict': kube_scheduler_strict,
                'ignore': kube_scheduler_ignore}) }}
_kube_scheduler_wanted_profiles: >-
  {{ ['default-scheduler'] if kube_scheduler_setup == 'openshift'
     else (_kube_scheduler_checked.config.profiles | default([], true) or [{}])
          | map(attribute='schedulerName', default='') | map('default', 'default-scheduler', true) }}
_kube_scheduler_endpoint: >-
  {{ kube_scheduler_endpoint
     if _kube_scheduler_steps != 'host' or kube_scheduler_endpoint.keys() | intersect(['kubeconfig', 'token', 'client_cert'])
     else kube_scheduler_endpoint | combine({'kubeconfig': '/etc/kubernetes/admin.conf'}) }}

# kubeadm and service
_kube_scheduler_record_path: "{{ kube_scheduler_state_dir }}/rollout.json"
_kube_scheduler_was_up: "{{ _kube_scheduler_before.reachable }}"
_kube_scheduler_log_commands:
  service: [journalctl, "--unit={{ kube_scheduler_service }}", --lines=10, --no-pager]
  kubeadm: [sh, -c, 'tail -n 10 "$(ls -t /var/log/pods/kube-system_kube-scheduler-*/kube-scheduler/*.log | head -n 1)"']
_kube_scheduler_volume: kindred-scheduler-config

# deployment
_kube_scheduler_election: "{{ _kube_scheduler_checked.config.leaderElection }}"
_kube_scheduler_elects: "{{ _kube_scheduler_election.leaderElect | default(true) is not false }}"
_kube_scheduler_config_map: "{{ kube_scheduler_name }}-config-{{ (_kube_scheduler_checked.config | to_json(sort_keys=true) | hash('sha256'))[:10] }}"
_kube_scheduler_selector: "kindred.cluster/scheduler={{ kube_scheduler_name }}"

# openshift
_kube_scheduler_annotation: kindred.cluster/rollout
_kube_scheduler_operator_status: "{{ _kube_scheduler_operator.resources[0].status | default({}) }}"
_kube_scheduler_revision: "{{ _kube_scheduler_operator_status.latestAvailableRevision | default(0) }}"
_kube_scheduler_node_statuses: "{{ _kube_scheduler_operator_status.nodeStatuses | default([]) }}"
_kube_scheduler_settled: >-
  {{ _kube_scheduler_node_statuses | map(attribute='currentRevision', default=0) | unique == [_kube_scheduler_revision] }}
_kube_scheduler_failed_nodes: >-
  {{ _kube_scheduler_node_statuses | selectattr('lastFailedRevision', 'defined')
     | selectattr('lastFailedRevision', '==', _kube_scheduler_revision)
     | rejectattr('currentRevision', '==', _kube_scheduler_revision) }}
