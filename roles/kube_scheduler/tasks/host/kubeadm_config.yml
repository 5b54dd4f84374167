---
# kubeadm makes every host's manifest from this record, so it must not name a file that some host lacks.
- name: Tell kubeadm of the flag and the mount
  delegate_to: localhost
  become: false
  when: _kube_scheduler_wanted_cluster != _kube_scheduler_cluster
  vars:
    _kube_scheduler_config_map_now: "{{ _kube_scheduler_kubeadm_config.resources[0] }}"
    _kube_scheduler_cluster: "{{ _kube_scheduler_config_map_now.data.ClusterConfiguration | from_yaml }}"
    _kube_scheduler_wanted_cluster: "{{ lookup('ansible.builtin.template', 'cluster_configuration.json.j2') | from_json }}"
    _kube_scheduler_behind: >-
      {%- set nodes = [] -%}
      {%- for pod in _kube_scheduler_mirrors.resources -%}
      {%-   if kube_scheduler_config_path not in pod.spec.containers | map(attribute='volumeMounts', default=[]) | flatten | map(attribute='mountPath') -%}
      {%-     set _ = nodes.append(pod.spec.nodeName) -%}
      {%-   endif -%}
      {%- endfor -%}
      {{ nodes }}
    _kube_scheduler_covered: >-
      {{ _kube_scheduler_mirrors.resources | length <= ansible_play_hosts | length and inventory_hostname == ansible_play_hosts | last }}
  block:
    - name: List the static Pods of all control-plane nodes
      kindred.cluster.k8s_info:
        api_version: v1
        kind: Pod
        namespace: kube-system
        label_selectors: [component=kube-scheduler, tier=control-plane]
      register: _kube_scheduler_mirrors

    - name: Write the ClusterConfiguration
      kindred.cluster.k8s:
        state: patched
        definition:
          apiVersion: v1
          kind: ConfigMap
          metadata:
            namespace: kube-system
            name: kubeadm-config
            # A change that someone made since the checks is a conflict, and is not overwritten.
            resourceVersion: "{{ _kube_scheduler_config_map_now.metadata.resourceVersion }}"
          data:
            ClusterConfiguration: "{{ _kube_scheduler_wanted_cluster | to_nice_yaml(indent=2) }}"
      when: _kube_scheduler_covered or _kube_scheduler_behind == []

    - name: Say why kubeadm was not told
      ansible.builtin.debug:
        msg: >-
          kubeadm-config is left as it is, so `kubeadm upgrade` would drop the config. Run the role on
          {{ _kube_scheduler_behind | join(', ') }} too.
      when: not (_kube_scheduler_covered or _kube_scheduler_behind == [])
