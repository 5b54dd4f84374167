---
- name: Write and restart
  when: _kube_scheduler_needs_restart
  block:
    - name: Keep the old files
      ansible.builtin.import_tasks: keep.yml

    - name: Make the config's folder  # noqa: risky-file-permissions
      ansible.builtin.file:
        path: "{{ kube_scheduler_config_path | dirname }}"
        state: directory
      when: not _kube_scheduler_old_files.results[0].stat.exists

    - name: Write the config
      ansible.builtin.import_tasks: config.yml
      diff: false

    # A kubelet replaces a static Pod when its manifest changes, and takes no notice of the config file.
    - name: Write the manifest, which restarts the static Pod
      ansible.builtin.copy:
        content: "{{ _kube_scheduler_manifest | combine(_kube_scheduler_stamp, recursive=true) | to_nice_yaml(indent=2) }}"
        dest: "{{ kube_scheduler_manifest_path }}"
        mode: "{{ _kube_scheduler_old_files.results[1].stat.mode }}"
        follow: true
      when: kube_scheduler_setup == 'kubeadm'
      vars:
        _kube_scheduler_stamp:
          metadata:
            annotations:
              kindred.cluster/restarted-at: "{{ now(utc=true, fmt='%Y-%m-%dT%H:%M:%S.%fZ') }}"

    - name: Restart the service
      ansible.builtin.service:
        name: "{{ kube_scheduler_service }}"
        state: restarted
      when: kube_scheduler_setup == 'service'

    - name: Wait until the scheduler has restarted and is healthy
      kindred.cluster.kube_scheduler_info:
        config: "{{ _kube_scheduler_checked.config }}"
        previous: "{{ _kube_scheduler_before if _kube_scheduler_was_up else omit }}"
      register: _kube_scheduler_after
      until: _kube_scheduler_after.healthy | default(false) and _kube_scheduler_after.restarted is not false
      retries: "{{ _kube_scheduler_retries }}"
      delay: "{{ _kube_scheduler_delay }}"

    - name: Prove the live config
      ansible.builtin.import_tasks: ../compare.yml
