---
- name: Change a scheduler that lives in the cluster, once however many hosts the play has
  run_once: true  # noqa: run-once[task]
  block:
    - name: Set the profile of OpenShift's scheduler
      kindred.cluster.kube_scheduler_openshift:
        profile: "{{ kube_scheduler_openshift_profile }}"
        timeout: "{{ kube_scheduler_timeout }}"
        canary: "{{ _kube_scheduler_canary if kube_scheduler_canary | bool else omit }}"
      when: kube_scheduler_setup == 'openshift'
      delegate_to: localhost
      become: false

    - name: Roll out or remove the second scheduler
      kindred.cluster.kube_scheduler_deployment:
        <<: &second_scheduler
          name: "{{ kube_scheduler_name }}"
          namespace: "{{ kube_scheduler_namespace }}"
          src: "{{ kube_scheduler_src }}"
          config: "{{ kube_scheduler_config }}"
          profiles: "{{ kube_scheduler_profiles }}"
          kubernetes_version: "{{ kube_scheduler_kubernetes_version }}"
          binary: "{{ kube_scheduler_binary }}"
          feature_gates: "{{ kube_scheduler_feature_gates }}"
          extra_plugins: "{{ kube_scheduler_extra_plugins }}"
          strict: "{{ kube_scheduler_strict }}"
          ignore: "{{ kube_scheduler_ignore }}"
          image: "{{ kube_scheduler_image }}"
          replicas: "{{ kube_scheduler_replicas }}"
          resources: "{{ kube_scheduler_resources }}"
          extra_args: "{{ kube_scheduler_extra_args }}"
          volumes: "{{ kube_scheduler_volumes }}"
          volume_mounts: "{{ kube_scheduler_volume_mounts }}"
          kubeconfig_secret: "{{ kube_scheduler_kubeconfig_secret }}"
          pod_spec: "{{ kube_scheduler_pod_spec }}"
          timeout: "{{ kube_scheduler_timeout }}"
        state: "{{ kube_scheduler_state }}"
        canary: "{{ _kube_scheduler_canary if kube_scheduler_canary | bool else omit }}"
        finish: "{{ 'url' not in kube_scheduler_endpoint }}"
      register: _kube_scheduler_step
      when: kube_scheduler_setup == 'deployment'
      delegate_to: localhost
      become: false

    - name: Verify the live config, where the scheduler's port can be reached
      when: _kube_scheduler_step.unfinished | default(false)
      block:
        - name: Wait until the scheduler is healthy
          kindred.cluster.kube_scheduler_info:
            config: "{{ _kube_scheduler_step.config }}"
          register: _kube_scheduler_live
          until: _kube_scheduler_live.healthy | default(false)
          retries: "{{ kube_scheduler_timeout }}"
          delay: 1

        - name: Compare the live config with the wanted one
          ansible.builtin.fail:
            msg: "The scheduler runs with other settings: {{ _kube_scheduler_live.drift | to_json }}"
          when: _kube_scheduler_live.drift != []

        - name: End the rollout
          kindred.cluster.kube_scheduler_deployment: *second_scheduler
          delegate_to: localhost
          become: false
      rescue:
        - name: Put the second scheduler back
          kindred.cluster.kube_scheduler_deployment:
            <<: *second_scheduler
            state: rolled_back
          register: _kube_scheduler_live
          delegate_to: localhost
          become: false

        - name: Fail with the cause
          ansible.builtin.fail:
            msg: |-
              The scheduler's rollout failed and was rolled back. {{ ansible_failed_result.msg | default('It was not healthy.') }}
              {{ _kube_scheduler_live.msg }}
