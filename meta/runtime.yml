---
requires_ansible: ">=2.16.0"
action_groups:
  helm:
    - helm
    - helm_info
    - helm_plugin
    - helm_plugin_info
    - helm_repository
  k8s:
    - helm
    - helm_info
    - k8s
    - k8s_bundle
    - k8s_bundle_info
    - k8s_cluster_info
    - k8s_cp
    - k8s_drain
    - k8s_exec
    - k8s_info
    - k8s_json_patch
    - k8s_kind_info
    - k8s_lock
    - k8s_log
    - k8s_node_claim
    - k8s_restart
    - k8s_rollback
    - k8s_scale
    - k8s_service
    - k8s_taint
    - k8s_upgrade_info
    - kube_scheduler_canary
    - kube_scheduler_cluster_info
    - kube_scheduler_deployment
    - kube_scheduler_kubeadm
    - kube_scheduler_lease
    - kube_scheduler_openshift
    - openshift_auth
    - openshift_process
    - openshift_route
