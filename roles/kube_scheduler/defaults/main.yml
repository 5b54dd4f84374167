---
kube_scheduler_src: ""
kube_scheduler_config: {}
kube_scheduler_profiles: []
kube_scheduler_kubernetes_version: ""
kube_scheduler_binary: ""
kube_scheduler_feature_gates: {}
kube_scheduler_extra_plugins: []
kube_scheduler_strict: false
kube_scheduler_ignore: []

kube_scheduler_connection: {}
kube_scheduler_endpoint: {}
kube_scheduler_timeout: "{{ 1200 if kube_scheduler_setup == 'openshift' else 180 }}"

kube_scheduler_lock: true
kube_scheduler_lock_namespace: kube-system
kube_scheduler_lock_holder: ""
kube_scheduler_lock_ttl: "{{ 3 * kube_scheduler_timeout | int + 300 }}"
kube_scheduler_lock_wait_timeout: "{{ kube_scheduler_lock_ttl | int + 5 }}"

kube_scheduler_canary: false
kube_scheduler_hand_over: false
kube_scheduler_canary_timeout: "{{ kube_scheduler_timeout }}"
kube_scheduler_canary_namespace: default
kube_scheduler_canary_image: registry.k8s.io/pause:3.10
kube_scheduler_canary_pod_spec: {}

kube_scheduler_config_path: /etc/kubernetes/kube-scheduler-config.yaml
kube_scheduler_state_dir: /var/lib/kindred-cluster/kube-scheduler
kube_scheduler_log_command: []
kube_scheduler_manifest_path: /etc/kubernetes/manifests/kube-scheduler.yaml
kube_scheduler_update_kubeadm_config: true
kube_scheduler_service: kube-scheduler

kube_scheduler_state: present
kube_scheduler_name: second-scheduler
kube_scheduler_namespace: kube-system
kube_scheduler_image: ""
kube_scheduler_replicas: 1
kube_scheduler_resources:
  requests: {cpu: 100m, memory: 128Mi}
kube_scheduler_extra_args: []
kube_scheduler_volumes: []
kube_scheduler_volume_mounts: []
kube_scheduler_kubeconfig_secret: ""
kube_scheduler_pod_spec: {}
