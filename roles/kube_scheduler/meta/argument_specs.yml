---
argument_specs:
  main:
    short_description: Deploy kube-scheduler config that is checked first, proven afterwards, and rolled back if it fails
    version_added: 0.1.0
    author: kindred.cluster maintainers (!UNKNOWN)
    description:
      - Checks the config for every host. Then, one host at a time, keeps the old files, writes, restarts, waits until the
        scheduler is healthy and compares its live config with the wanted one.
      - On failure it touches no further host, puts back every host that it has changed, and fails with the cause.
      - With V(kubeadm) and V(service) it sets the variable C(kube_scheduler_result), whose lists C(changed), C(proven) and
        C(unproven) name the hosts that it changed, and those of them that a canary did and did not prove.
    attributes:
      check_mode:
        description: Runs the checks, and predicts the changes and restarts.
        support: full
      diff_mode:
        description: Shows the changes to files and objects.
        support: full
    options:
      kube_scheduler_setup:
        description:
          - How the scheduler runs.
          - V(kubeadm) is a static Pod, V(service) a system service, V(deployment) a second scheduler in the cluster, and
            V(openshift) the scheduler that OpenShift 4 manages.
        type: str
        required: true
        choices: [kubeadm, service, deployment, openshift]
      kube_scheduler_src:
        description: A config file on the controller, in place of O(kube_scheduler_config) and O(kube_scheduler_profiles).
        type: str
        default: ""
      kube_scheduler_config:
        description: See O(kindred.cluster.kube_scheduler_config#module:config).
        type: dict
        default: {}
      kube_scheduler_profiles:
        description: See O(kindred.cluster.kube_scheduler_config#module:profiles).
        type: list
        elements: dict
        default: []
      kube_scheduler_kubernetes_version:
        description:
          - The version to check for. By default that of the binary, the image or the running scheduler.
          - With V(deployment), a full version such as V(1.34.3) also chooses the image.
        type: str
        default: ""
      kube_scheduler_binary:
        description: A kube-scheduler that checks the config too. It lies on the host or, with V(deployment), on the controller.
        type: str
        default: ""
      kube_scheduler_feature_gates:
        description: The scheduler's feature gates. V(kubeadm) reads them from the manifest, and only V(deployment) sets them.
        type: dict
        default: {}
      kube_scheduler_extra_plugins:
        description: See O(kindred.cluster.kube_scheduler_config#module:extra_plugins).
        type: list
        elements: str
        default: []
      kube_scheduler_strict:
        description: Fail on the config's own warnings too. Those about flags, Nodes and unproven hosts stay warnings.
        type: bool
        default: false
      kube_scheduler_ignore:
        description: See O(kindred.cluster.kube_scheduler_config#module:ignore).
        type: list
        elements: str
        default: []
      kube_scheduler_connection:
        description: How the controller reaches the cluster, as connection options of M(kindred.cluster.k8s), such as C(kubeconfig).
        type: dict
        default: {}
      kube_scheduler_endpoint:
        description:
          - How the host reaches the scheduler, as options of M(kindred.cluster.kube_scheduler_info), such as C(url) and C(token).
          - Without credentials, V(kubeadm) and V(service) use those of C(/etc/kubernetes/admin.conf).
          - V(deployment) reads the live config only if this has a C(url).
        type: dict
        default: {}
      kube_scheduler_timeout:
        description: The least number of seconds that each wait is given. The default is 180, and 1200 with V(openshift).
        type: int
      kube_scheduler_lock:
        description: Whether to hold the node allocation lock shared, and the rollout's own lock exclusively.
        type: bool
        default: true
      kube_scheduler_lock_namespace:
        description: The namespace of the locks. All who maintain a cluster must use the same.
        type: str
        default: kube-system
      kube_scheduler_lock_holder:
        description:
          - The name under which the locks are held. By default it is new for each run.
          - A run with the name of a killed one need not wait for its locks, but two live runs with one name do not exclude
            each other.
        type: str
        default: ""
      kube_scheduler_lock_ttl:
        description:
          - The seconds after which the locks expire. They are renewed for each host.
          - The default is three times O(kube_scheduler_timeout) plus 300.
        type: int
      kube_scheduler_lock_wait_timeout:
        description: The seconds to wait for each lock. The default just outlasts the locks of a killed run.
        type: int
      kube_scheduler_canary:
        description: Whether a Pod for each profile must get bound.
        type: bool
        default: false
      kube_scheduler_hand_over:
        description:
          - With V(kubeadm) and V(service), make each changed host the leader in its turn, so that the canary proves it.
            It needs O(kube_scheduler_canary).
          - Each hand-over makes the leader exit, also one outside the play, and pauses scheduling for some seconds.
            A service needs C(Restart=) in its unit.
        type: bool
        default: false
        version_added: 0.2.0
      kube_scheduler_canary_timeout:
        description: The seconds that the canary Pods have to get bound. The default is O(kube_scheduler_timeout).
        type: int
      kube_scheduler_canary_namespace:
        description: The namespace of the canary Pods.
        type: str
        default: default
      kube_scheduler_canary_image:
        description: Their image. A canary is deleted once it is bound, so it need not start.
        type: str
        default: registry.k8s.io/pause:3.10
      kube_scheduler_canary_pod_spec:
        description: Fields that replace those of their C(spec), such as C(tolerations).
        type: dict
        default: {}
      kube_scheduler_config_path:
        description: The config file, with V(kubeadm) and V(service). A service's C(--config) flag must name it.
        type: str
        default: /etc/kubernetes/kube-scheduler-config.yaml
      kube_scheduler_state_dir:
        description: The folder on the host for the old files and the record of the rollout.
        type: str
        default: /var/lib/kindred-cluster/kube-scheduler
      kube_scheduler_log_command:
        description:
          - A command, as a list of words, that prints the end of the scheduler's log for the message of a failure.
          - By default the role reads the journal of a service, and C(/var/log/pods) for a static Pod.
        type: list
        elements: str
        default: []
      kube_scheduler_manifest_path:
        description: The static Pod's manifest.
        type: str
        default: /etc/kubernetes/manifests/kube-scheduler.yaml
      kube_scheduler_update_kubeadm_config:
        description: Whether to put the flag and the mount into the ConfigMap C(kubeadm-config), for C(kubeadm upgrade).
        type: bool
        default: true
      kube_scheduler_service:
        description: The name of the system service.
        type: str
        default: kube-scheduler
      kube_scheduler_state:
        description: V(absent) removes the second scheduler with its configs, ServiceAccount, RBAC and Lease.
        type: str
        choices: [present, absent]
        default: present
        version_added: 0.2.0
      kube_scheduler_name:
        description: The name of the second scheduler's Deployment, ServiceAccount and Lease. Pods ask for a profile's name.
        type: str
        default: second-scheduler
      kube_scheduler_namespace:
        description: Their namespace, which must exist.
        type: str
        default: kube-system
      kube_scheduler_image:
        description: The second scheduler's image. By default Kubernetes' own, in the version of the API server.
        type: str
        default: ""
      kube_scheduler_replicas:
        description: The number of its Pods.
        type: int
        default: 1
      kube_scheduler_resources:
        description: The C(resources) of its container.
        type: dict
        default:
          requests: {cpu: 100m, memory: 128Mi}
      kube_scheduler_extra_args:
        description: More flags for the second scheduler, such as V(--v=3).
        type: list
        elements: str
        default: []
        version_added: 0.2.0
      kube_scheduler_volumes:
        description: More C(volumes) for its Pods.
        type: list
        elements: dict
        default: []
        version_added: 0.2.0
      kube_scheduler_volume_mounts:
        description: More C(volumeMounts) for its container.
        type: list
        elements: dict
        default: []
        version_added: 0.2.0
      kube_scheduler_kubeconfig_secret:
        description: A Secret in its namespace whose key C(kubeconfig) it uses to reach this cluster, in place of its ServiceAccount.
        type: str
        default: ""
        version_added: 0.2.0
      kube_scheduler_pod_spec:
        description: Fields to merge into its Pods' C(spec), such as C(tolerations) or C(priorityClassName). Lists are appended.
        type: dict
        default: {}
      kube_scheduler_openshift_profile:
        description: The C(spec.profile) of OpenShift's Scheduler. V(openshift) requires it.
        type: str
        choices: [LowNodeUtilization, HighNodeUtilization, NoScoring]
