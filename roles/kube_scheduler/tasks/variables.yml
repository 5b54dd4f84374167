---
- name: Start from a clean state
  ansible.builtin.set_fact:
    # What lies in the cluster is changed once, however many hosts the play has.
    _kube_scheduler_members: "{{ ansible_play_batch if _kube_scheduler_steps == 'host' else ansible_play_batch[:1] }}"
    _kube_scheduler_path: "{{ kube_scheduler_config_path }}"
    _kube_scheduler_run: "{{ kube_scheduler_lock_holder or 'kube_scheduler-' ~ inventory_hostname ~ '-' ~ 999999999999 | random }}"
    _kube_scheduler_held: []
    _kube_scheduler_phase: new
    _kube_scheduler_due: false
    _kube_scheduler_touched: false
    _kube_scheduler_served: null
    _kube_scheduler_report: []

- name: Refuse variables that do not go together
  ansible.builtin.fail:
    msg: "{{ _kube_scheduler_faults | selectattr('found') | map(attribute='message') | join(' ') }}"
  when: _kube_scheduler_faults | map(attribute='found') is any
  vars:
    _kube_scheduler_has_mapping: "{{ kube_scheduler_config | length + kube_scheduler_profiles | length > 0 }}"
    _kube_scheduler_has_config: "{{ _kube_scheduler_has_mapping or kube_scheduler_src is truthy }}"
    _kube_scheduler_manifests: "{{ kube_scheduler_manifest_path | dirname | normpath }}/"
    _kube_scheduler_faults:
      - found: "{{ kube_scheduler_setup != 'openshift' and not _kube_scheduler_has_config }}"
        message: There is no config. Set kube_scheduler_profiles, kube_scheduler_config or kube_scheduler_src.
      - found: "{{ kube_scheduler_src is truthy and _kube_scheduler_has_mapping }}"
        message: kube_scheduler_src excludes kube_scheduler_config and kube_scheduler_profiles. Set one or the others.
      - found: "{{ kube_scheduler_setup == 'openshift' and (_kube_scheduler_has_config or kube_scheduler_openshift_profile is undefined) }}"
        message: >-
          OpenShift's scheduler takes kube_scheduler_openshift_profile and no config. Set only that, or run a second
          scheduler with the set-up 'deployment'.
      - found: "{{ kube_scheduler_setup != 'openshift' and kube_scheduler_openshift_profile is defined }}"
        message: Only the set-up 'openshift' reads kube_scheduler_openshift_profile. Unset it.
      - found: "{{ [kube_scheduler_config_path, kube_scheduler_state_dir, kube_scheduler_manifest_path] | reject('abs') | length > 0 }}"
        message: kube_scheduler_config_path, kube_scheduler_state_dir and kube_scheduler_manifest_path must start with '/'.
      - found: >-
          {{ kube_scheduler_setup == 'kubeadm'
             and ((kube_scheduler_config_path | normpath).startswith(_kube_scheduler_manifests)
                  or (kube_scheduler_state_dir | normpath ~ '/').startswith(_kube_scheduler_manifests)) }}
        message: >-
          A kubelet runs every file in {{ _kube_scheduler_manifests }}. Put kube_scheduler_config_path and
          kube_scheduler_state_dir elsewhere.
      - found: "{{ kube_scheduler_timeout | int < 1 or kube_scheduler_replicas | int < 1 }}"
        message: kube_scheduler_timeout and kube_scheduler_replicas must be at least 1.
