---
ancestor: null
releases:
  0.1.0:
    changes:
      release_summary: The first release.
    release_date: '2026-12-25'
  0.2.0:
    changes:
      bugfixes:
        - A CA file need not hold a self-signed root, and openshift_auth trusts what
          the other modules trust.
        - A Kind now wins over another resource's singular name, so ``authorization.openshift.io/v1
          LocalResourceAccessReview`` resolves on OpenShift 4.
        - A ``//`` comment in a JSON file gives a message that names it.
        - A TLS handshake could fail with ``TLSV1_ALERT_DECODE_ERROR`` when a task
          opened several connections at once.
        - A ``wait_condition`` of type ``Failed`` on a Job is met, and a condition's
          type matches in any letter case.
        - A controller that kept rewriting an object's status caused false changes,
          and made ``force`` fail.
        - A manifest with an empty list was reported as changed in every run.
        - A named Service port can change its number in ``k8s_service`` and in the
          default write mode.
        - A progress deadline that an earlier rollout missed no longer fails the write
          or rollback that fixes it.
        - A server-side apply that emptied a selector or another atomic mapping was
          reported as ok and never sent.
        - A wait no longer times out on an unused claim of a WaitForFirstConsumer
          class, or fails on a Pod that failed while it was being deleted.
        - A watch obeys ``Retry-After``.
        - Adding ``server_side_apply`` to a task that used ``apply`` no longer conflicts
          with the earlier writes.
        - An aggregated ClusterRole with an empty list of rules keeps the rules that
          the controller filled in.
        - An in-process task sends no more requests once ansible-playbook has been
          killed.
        - Check mode wrote for real to OpenShift kinds that ignore dry runs, such
          as ImageStreamTag and UserIdentityMapping.
        - In a template, ``omit`` drops its key or list item.
        - Long text beyond ASCII no longer overflows the last-applied annotation,
          and a server-side apply keeps the spaces around U+2028.
        - Refreshed OIDC tokens are saved unless ``persist_config`` is false, so that
          a rotated refresh token is not lost.
        - The kind of an ``apiextensions.k8s.io/v1beta1`` CRD among the manifests
          now resolves if the CRD gives ``version`` in place of ``versions``, or no
          ``scope``.
        - Two ports with one number were folded into one in a PodTemplate, or beside
          text such as ``"$IP":53``.
        - k8s_bundle - ``recreate`` no longer deletes an object whose replacement
          lacks an address or room in a quota, and puts the old object back if the
          create fails.
        - k8s_bundle - ``state=absent`` no longer deletes an adopted Namespace, Project
          or CRD that holds other people's objects, unless ``allow_destroy`` lists
          its kind. Those that release 0.1.0 created count as adopted.
        - k8s_bundle - ``state=absent`` keeps the Namespaces and the CRD that may
          hold objects of a kind that is not served.
        - k8s_bundle - a Job with ``ttlSecondsAfterFinished`` runs once for each version
          of its spec, and not on every run.
        - k8s_bundle - a PersistentVolume is no longer deleted under a claim that
          stays.
        - k8s_bundle - claims are no longer deleted through their owner, unless ``allow_destroy``
          lists them.
        - k8s_bundle - nothing is pruned when one of the files in ``src`` has no bytes.
        - k8s_bundle - the record stays when a kind is not served and the user may
          not list CRDs.
        - k8s_drain - a DaemonSet of another API group, such as OpenKruise's, is recognized.
        - k8s_log - a kubelet's "unable to retrieve container logs" now fails the
          task. It was returned as the log.
        - kube_scheduler role - a ``--leader-elect`` flag that overrides only a default
          of the config no longer causes a rollback.
        - kube_scheduler role - a stalled kubelet is no longer reported as a failed
          rollback when the old files are back.
        - kube_scheduler role - mends a service that is down, with the kubeconfig
          of its old config or its unit and not a guessed one.
        - kube_scheduler_info - a kubeconfig with folded text or anchors is read with
          PyYAML, or refused where the host has none.
        - nova_scheduler role, nova_scheduler_config - accept a filter that ``available_filters``
          declares in another file.
        - nova_scheduler role, nova_scheduler_config - fail before a restart when
          the settings of all files together would keep the scheduler from starting,
          for example with a removed filter in nova.conf.
        - nova_scheduler role, nova_scheduler_config - read the command line of ``service``,
          and fail instead of reporting a change when Nova would not read the drop-in
          or would override it.
        - software_config role - wait for a running deployment before the restart,
          which killed its hook. After ``software_config_hook_timeout`` the role warns
          and restarts. A play that a hook runs no longer restarts the agent.
        - software_config role, software_config_layout - follow a symlink to a directory,
          such as ``/var/run``, if it stays inside the root and only root can change
          it. The repair was refused when ``cachedir`` was under ``/var/run``.
      minor_changes:
        - A credential plugin runs once for each playbook run and expiry, and its
          stderr is shown while it runs. Set ``kindred_cluster_cache_credentials``
          to false in a play that logs in as someone else midway.
        - A failure's ``msg`` holds the server's reason, such as ``NotFound``.
        - A task that does not use the ``kubernetes`` package runs without it.
        - An unchanged Deployment or other workload mostly needs no dry run.
        - A task warns when a Pod's service account wins over ``KUBECONFIG``, and
          the k8s lookup warns when the task's ``environment`` names another cluster.
        - A wait of over ten seconds says on stderr what it is waiting for, when the
          task runs in-process.
        - Paths in ``hidden_fields`` take ``[name=x]`` and ``[*]``.
        - Replies are requested with gzip, and the items of a loop share a connection
          and resolved kinds. A loop that creates objects lists their names once, and
          does not read each.
        - Tasks on a ``localhost`` in the inventory run in-process unless another
          interpreter is set. ``-v`` says why a task ran as a module.
        - The collection runs on ansible-core 2.16 and newer.
        - The options ``ca_cert``, ``client_cert`` and ``client_key`` take PEM text
          and vaulted files.
        - The playbook ``kindred.cluster.redirect`` routes the names of kubernetes.core
          and community.okd, short names included, to this collection, so that playbooks
          run unedited.
        - Waits follow the conditions ``Stalled`` and ``Reconciling``, know OpenShift's
          ClusterOperator, and give a crash loop's exit code.
        - Where no direct connection can be made, the proxy in ``HTTPS_PROXY`` is
          used. The value ``env`` for ``proxy`` uses it at once. A ``socks5://`` proxy
          resolves the server's name.
        - k8s - ``subresource`` writes a status, approves a certificate request, or
          requests a ServiceAccount's token.
        - k8s - a ``status`` that the server ignores gives a warning, and a ``definition``
          that renders to null is ok.
        - k8s - the new state ``created`` creates an object that is missing and never
          updates one.
        - k8s - with ``state=patched``, a missing object's entry in ``result.results``
          has ``warnings``. With ``hidden_fields``, both sides of a diff have ``metadata``.
        - k8s, k8s_config_resource_name - ``hash_content=all`` also hashes ``stringData``
          and ``binaryData``. Without it, an object that has those gives a warning.
        - k8s, k8s_info - ``wait_fields`` waits until fields have given values.
        - k8s_bundle - Helm's test, delete and rollback hooks are not created, and
          are reported as ``ignored``.
        - k8s_bundle - ``src`` takes a list.
        - k8s_bundle - add ``adopt_from`` to take over from ``kubectl apply --server-side``,
          ``kubectl create`` or Helm. Without it, the task warns when one of them
          keeps a field that the manifest dropped.
        - k8s_bundle - add ``ignore_fields``, the fields that are set at creation
          and then left alone.
        - k8s_bundle - add ``keep_kinds``, the kinds that ``state=absent`` leaves
          in place.
        - k8s_bundle - return a ``summary`` of the changes, and name the objects that
          go with a Namespace or CRD. A diff shortens a CRD's schema, and is shown
          in check mode despite a conflict. A failure gives each cause once.
        - k8s_bundle - the ``replicas`` of an autoscaled workload are set at creation
          and then left alone.
        - k8s_bundle - the annotation ``kindred.cluster/keep``, and the keep markers
          of Helm, Flux and Argo CD, stop a prune, a recreate and ``state=absent``.
        - k8s_bundle - with ``wait``, an object that one of the bundle's own webhooks
          or APIServices must handle waits for it.
        - k8s_info - ``metadata_only`` returns only metadata, and ``wait`` also waits
          for a kind whose CRD comes later.
        - k8s_kind_info - ``return_catalog`` returns all that a cluster serves, and
          ``catalog`` answers from a saved copy of that.
        - k8s_kind_info - with ``kubernetes_version`` it needs no cluster, and tells
          whether that release serves, has deprecated or has removed a kind, and what
          to write instead.
        - k8s_log - ``init_containers`` adds the init containers and sidecars that
          have started to ``all_containers``.
        - k8s_log - without ``container``, a Pod with several containers no longer
          fails. The module reads the annotated default container, or else the first.
        - kube_scheduler role - a second scheduler takes ``kube_scheduler_extra_args``,
          ``kube_scheduler_volumes``, ``kube_scheduler_volume_mounts`` and ``kube_scheduler_kubeconfig_secret``,
          and ``kube_scheduler_state=absent`` removes it. A failure gives its exit
          code and log.
        - kube_scheduler role - before any restart, sends the canary Pods as a dry
          run, and reports flags that conflict with the config.
        - kube_scheduler role - refuses a missing namespace, and a profile that another
          second scheduler serves, before any write.
        - kube_scheduler role - runs far fewer tasks, which have new names. Its variables
          and stored records are unchanged.
        - kube_scheduler role - warns of an ``addedAffinity`` that matches no Node,
          and of a scored resource that no Node offers.
        - kube_scheduler role - warns of the hosts that no canary proved, and lists
          them in ``kube_scheduler_result``. ``kube_scheduler_hand_over`` makes each
          changed host the leader in turn, so that each is proven.
        - kube_scheduler_config - knows the fields and plugins of Kubernetes 1.35
          and 1.36.
        - lint_extra_specs - check keys and values by the rules of Nova's API. A value
          that it refuses is the error ``invalid_value``, and a key that it does not
          know is the warning ``unknown_key``.
        - match_capabilities - ``left_to_placement`` names the ``trait:`` and ``resources:``
          specs, which it does not check.
        - nova_scheduler role, nova_scheduler_config - ``add_filters`` and ``remove_filters``
          edit the list of filters in nova.conf instead of replacing it.
        - nova_scheduler role, nova_scheduler_config - warn of a misspelt section
          and of a scheduler option in another section, such as ``[DEFAULT]``, and
          of a ``restart_command`` that only reloads.
        - nova_scheduler role, nova_scheduler_config - warn of each filter of nova.conf
          that ``enabled_filters`` drops, and return them as ``lost_filters``.
        - software_config_info - ``hook_timeout`` waits until no deployment is running.
      release_summary: The collection now has every module and plugin of kubernetes.core,
        including Helm, exec, copy and the connection plugin, and runs on ansible-core
        2.16 and newer. A redirect runs existing playbooks on it unedited. Bundles
        protect other people's data, and ``k8s_upgrade_info`` finds what a Kubernetes
        upgrade would break. Playbooks and stored data from 0.1.0 keep working.
      security_fixes:
        - A failed wait printed the output of probes and hooks, which can hold a Secret.
        - An ``@`` in the path of a server's address no longer sends the credential
          to the host named after it.
        - PEM text given as ``client_key`` is no longer printed in an error.
        - The certificate of an OIDC issuer is always verified. For a private authority,
          set the auth-provider's ``idp-certificate-authority``.
        - The value of a field in ``hidden_fields`` still showed in the last-applied
          annotation.
    fragments:
      - bundles.yml
      - connections.yml
      - kube-scheduler.yml
      - nova.yml
      - pods.yml
      - release-summary.yml
      - software-config.yml
      - speed.yml
      - upgrade.yml
      - writes-and-waits.yml
    modules:
      - description: Install, upgrade or uninstall a Helm release
        name: helm
        namespace: ''
      - description: Read a Helm release
        name: helm_info
        namespace: ''
      - description: Install, update or remove a Helm plugin
        name: helm_plugin
        namespace: ''
      - description: List the plugins of Helm
        name: helm_plugin_info
        namespace: ''
      - description: Download a Helm chart
        name: helm_pull
        namespace: ''
      - description: Log helm in to an OCI registry, or out of it
        name: helm_registry_auth
        namespace: ''
      - description: Add or remove a Helm chart repository
        name: helm_repository
        namespace: ''
      - description: Render a Helm chart
        name: helm_template
        namespace: ''
      - description: Copy files and folders to and from a container
        name: k8s_cp
        namespace: ''
      - description: Run a command in a container
        name: k8s_exec
        namespace: ''
      - description: Restart the Pods of a Deployment, DaemonSet or StatefulSet
        name: k8s_restart
        namespace: ''
      - description: Find the API versions in use that a Kubernetes upgrade removes
        name: k8s_upgrade_info
        namespace: ''
      - description: Prove that scheduler profiles bind Pods
        name: kube_scheduler_canary
        namespace: ''
      - description: Check a kube\-scheduler config against a cluster
        name: kube_scheduler_cluster_info
        namespace: ''
      - description: Run a second kube\-scheduler in the cluster
        name: kube_scheduler_deployment
        namespace: ''
      - description: Take one step of a kube\-scheduler rollout on a host
        name: kube_scheduler_host
        namespace: ''
      - description: Keep a scheduler's config file through kubeadm upgrade
        name: kube_scheduler_kubeadm
        namespace: ''
      - description: Make the schedulers elect a leader anew
        name: kube_scheduler_lease
        namespace: ''
      - description: Set the profile of OpenShift's scheduler
        name: kube_scheduler_openshift
        namespace: ''
      - description: Write or edit a kubeconfig file
        name: kubeconfig
        namespace: ''
      - description: Show the settings that Nova's scheduler reads, where each comes
          from, and what is wrong with them
        name: nova_scheduler_info
        namespace: ''
      - description: Route the names of kubernetes.core and community.okd to this
          collection
        name: redirect
        namespace: ''
    plugins:
      connection:
        - description: Run tasks in a container of a Kubernetes Pod
          name: kubectl
          namespace: null
        - description: Run tasks in a container of an OpenShift Pod
          name: oc
          namespace: null
      filter:
        - description: The state of a kube\-scheduler rollout over several hosts
          name: kube_scheduler_rollout
          namespace: null
    release_date: '2026-12-26'
