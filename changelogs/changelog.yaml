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
        - A TLS handshake could fail with ``TLSV1_ALERT_DECODE_ERROR`` when a task
          opened several connections at once.
        - A ``//`` comment in a JSON file gives a message that names it.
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
        - k8s_bundle - ``state=absent`` keeps the Namespaces and the CRD that may
          hold objects of a kind that is not served.
        - k8s_bundle - ``state=absent`` no longer deletes an adopted Namespace, Project
          or CRD that holds other people's objects, unless ``allow_destroy`` lists
          its kind. Those that release 0.1.0 created count as adopted.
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
        - A task warns when a Pod's service account wins over ``KUBECONFIG``, and
          the k8s lookup warns when the task's ``environment`` names another cluster.
        - A wait of over ten seconds says on stderr what it is waiting for, when the
          task runs in-process.
        - An unchanged Deployment or other workload mostly needs no dry run.
        - Paths in ``hidden_fields`` take ``[name=x]`` and ``[*]``.
        - Replies are requested with gzip, and the items of a loop share a connection
          and resolved kinds. A loop that creates objects lists their names once,
          and does not read each.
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
  0.3.0:
    changes:
      breaking_changes:
        - A Pod template that drops ``serviceAccountName`` under ``apply`` or in a
          bundle, or that changes ``serviceAccount``, now takes its Pods off the old
          account. If they need it, name it. A workload that dropped the field before
          this release still has the account; set it to ``default`` once.
        - A key that stands twice at the top of a manifest is an error. Put ``---``
          between the two objects, or remove the repeated key.
        - A wait now fails within seconds if a container of the newest revision can
          never start, as with an invalid image name. If something else corrects the
          workload during the wait, name what you wait for in ``wait_fields``.
        - Inside a Pod, a kubeconfig in ``KUBECONFIG`` or ``~/.kube/config`` now comes
          before the service account, as in kubectl. If a job has such a file and
          must reach the Pod's own cluster, set ``KUBECONFIG`` to a kubeconfig for
          that cluster, or remove the file.
        - Inside an Ansible operator, objects that a bundle or a server-side apply
          creates are now owned by the custom resource, and are deleted with it. To
          keep one, remove its ``metadata.ownerReferences`` in a later task.
        - '``HTTPS_PROXY`` is now used at once, as in kubectl, and no direct connection
          is tried. If it is set and your cluster must be reached directly, add the
          cluster to ``NO_PROXY``. In a Pod, that is the address in ``KUBERNETES_SERVICE_HOST``.'
        - '``module_defaults`` for kubernetes.core and community.okd now apply to
          tasks renamed to ``kindred.cluster``, and those for ``kindred.cluster``
          apply to redirected tasks. If a play uses the two names for two clusters,
          set ``kubeconfig`` in the defaults of both.'
        - '``wait_condition`` and ``wait_fields`` now make a task wait when it leaves
          ``wait`` out. Set ``wait: false`` on such a task if it must not wait.'
        - '``wait`` and bundles no longer take a custom object for ready while its
          conditions, phase or state say that it is unfinished or broken, while its
          kind has a rule that it does not meet, or before its controller fills in
          its readiness column. Where no controller runs yet, set ``wait: false``,
          or name something else to wait for in ``wait_fields`` or a bundle''s ``wait_for``.'
        - helm - ``reuse_values`` and ``reset_then_reuse_values`` work without ``reset_values=false``,
          and two of the three are an error. To drop old values, leave both out.
        - helm - a ``chart_version`` that is not that of the folder or archive in
          ``chart_ref`` is an error. Correct it, or leave it out.
        - helm - objects of a release that were deleted or edited in the cluster are
          put back. To keep an edit, list it in ``ignore_fields``, or set ``repair_drift=false``.
        - helm - the CRDs in ``crds`` folders are updated when nothing is removed
          from them. If something else manages them, set ``skip_crds``.
        - helm - with ``wait`` or ``atomic``, an unchanged release that is not ready
          fails the task. To pass regardless, leave the option out.
        - helm, helm_template - in ``set_values``, a number under a name such as ``password``
          or ``token`` is a text. If the chart needs a number, put it in ``values``.
        - k8s - ``state=absent`` with no name, selector or ``delete_all`` fails. If
          the name may be empty, give the task a ``when``.
        - k8s - a ``src`` that is blank, as a failed download leaves it, is an error.
          If it is meant to be empty, put a comment in it.
        - k8s - a server-side apply of an OpenShift Role or RoleBinding returns the
          ``rbac.authorization.k8s.io`` object. Read ``subjects`` in place of ``userNames``.
        - k8s - a task fails if a ProjectRequest could not carry the Project's labels
          or annotations. Leave them out, and have an administrator set them.
        - k8s - with ``apply``, a key that leaves a Secret's ``stringData`` is removed.
          A server-side apply of ``stringData`` now conflicts with another manager's
          value, as ``data`` does; set ``force_conflicts`` to take it. Keys that you
          removed before this release are still there, so delete them once.
        - k8s lookup - it now follows its task's ``environment``, and the connection
          options in the ``module_defaults`` of the ``k8s`` group. Pass ``kubeconfig``
          to a lookup that must read another cluster than its task.
        - k8s, k8s_config_resource_name - ``hash_content`` defaults to ``all``, so
          an object with ``stringData`` or ``binaryData`` gets a new name once, and
          its Pods restart. To keep the old name, set ``hash_content=data`` on the
          task and in the filter.
        - k8s, k8s_info - selectors count beside a ``name``, so an object that does
          not match is neither deleted nor returned. To go by name alone, leave them
          out.
        - k8s_bundle - Argo CD's sync waves and hooks, and Helm's install and upgrade
          hooks, now order the run, and each wave is waited for even with ``wait=false``.
          Argo CD's ``Skip``, ``SyncFail`` and delete hooks are not created. A Job
          that is only an install hook runs once. To write an object with the rest,
          give it the annotation ``kindred.cluster/wave`` with ``0``. If a chart's
          Pods wait for a post-install hook, name them in ``wait_for``.
        - k8s_bundle - ``keep_kinds`` also stops a prune and a recreate. If a task
          with ``state=present`` should still prune those kinds, take the option off
          it.
        - k8s_bundle - ``state=absent`` keeps a Namespace or CRD that holds other
          people's objects, also one that the bundle created. To delete it with all
          that is inside, list its kind in ``allow_destroy``.
        - k8s_bundle - a Job that deletes itself before its result can be read fails
          the task. Let the user watch Jobs.
        - k8s_bundle - a Job that failed, or a finished one whose spec changed, runs
          again without ``recreate``. To stop that, mark it ``kindred.cluster/keep``.
        - k8s_bundle - a created object is one line of the diff; set ``diff_created``
          to see it whole. In every module's diff, a text of several lines is a list
          of lines.
        - k8s_bundle - a run takes back fields of its manifests that this collection's
          other modules have changed. To let a task own such a field, list it in ``ignore_fields``.
        - k8s_cp - a source folder written without a final slash stops the task where
          the destination could be its copy or could hold it. Write the source with
          the slash, and the copy's own path as the destination.
        - k8s_cp - a vaulted file as ``local_path`` is refused, where its encrypted
          text was copied. Pass ``lookup('file', ...)`` as ``content``.
        - k8s_cp and the kubectl and oc connections - the container needs ``head``
          on every version of Kubernetes. Add it to an image that lacks it.
        - k8s_drain - Pods that come to the node in spite of the cordon are evicted
          too, and the task fails if they keep coming. Leave them out with ``pod_selectors``.
        - k8s_exec - with ``stdin``, the command is started by the image's ``sh``
          if there is one, so a missing program gives exit code 127, and some shells
          drop variables whose names have a dot. Pass such a variable with the program
          ``env``.
        - k8s_exec, k8s_cp and the kubectl and oc connections - a stream that is silent
          for ``request_timeout`` fails. Raise it for a command that pauses so long
          in reading a large ``stdin``.
        - k8s_info - a wait fails if no matching object or kind appears in time. To
          only look whether one exists, leave ``wait`` out.
        - k8s_restart - a StatefulSet whose partition holds back every Pod fails the
          task. Lower the partition first.
        - k8s_rollback - a missing workload, or one with no earlier revision, fails
          the task. In a ``rescue`` that may follow a first deployment, set ``ignore_errors``.
        - k8s_scale - an unmet ``current_replicas`` or ``resource_version`` fails
          the task, unless the number is right already. If you use one as a filter,
          set ``continue_on_error``.
        - k8s_scale, k8s_rollback, k8s_restart - a name together with selectors is
          an error. Remove the selectors, which were ignored.
        - k8s_upgrade_info, k8s_kind_info - a blank file in ``src``, or input with
          no object, no longer passes. Put a comment in a file that is meant to be
          empty.
        - k8s_upgrade_info, k8s_kind_info - the subfolders of ``src`` are read too.
          If one holds YAML that is no manifest, list the folders or files that you
          mean in ``src``.
        - kube_scheduler role - the values of ``--profiling``, ``--contention-profiling``
          and ``--kube-api-*`` go into the config, since a config file turns those
          flags off. Schedulers with such flags restart once. To keep the default,
          remove the flag.
        - kube_scheduler role and modules - an extender's private key in the config
          (``inline-key``) is an error. Use ``keyFile``.
        - match_capabilities - hosts from Nova's API are judged under the scheduler's
          names, and ``passes`` is null where the API does not show a value. If you
          matched the API's names, such as ``capabilities:vcpus``, use the one that
          ``reason`` gives.
        - nova_scheduler role, nova_scheduler_config - ``metrics.weight_setting``
          needs ``metrics.required`` or MetricsFilter, since by Nova's default one
          host without the metric fails every request. Set ``required``.
        - nova_scheduler role, nova_scheduler_config - a ``restart_command`` that
          only reloads is refused, since it cannot roll back. Give one that stops
          and starts the scheduler.
        - nova_scheduler role, nova_scheduler_config - an ``enabled_filters`` that
          lacks a filter of nova.conf fails, where it warned and dropped the filter.
          Add the filter to your list, or name it in ``remove_filters``.
        - nova_scheduler role, nova_scheduler_config - fail, where they warned, if
          the scheduler may never use the drop-in's values. This affects a scheduler
          whose command line is hidden, as in a container, while nova.conf sets the
          same option, and a ``path`` where the unit does not look. Give ``read_order``.
        - openshift_process - ``namespace`` without ``name`` or ``namespace_target``
          is an error when objects are written. Rename it to ``namespace_target``.
        - openshift_process - a ``#`` directly after a value in ``parameter_file``
          is an error. Put the value in quotes, or a space before the comment.
        - openshift_process - a generator with nothing random in it is an error, and
          so is ``state=absent`` for objects whose generated names cannot be found.
          Give the value in ``parameters``.
        - openshift_route - ``tls`` settings that the ``termination`` would not use
          are an error. Set ``termination``, or remove them.
        - redirect - ``group/kubernetes.core.k8s`` no longer reaches Helm tasks, as
          in kubernetes.core itself. Set the defaults of redirected Helm tasks in
          ``group/kubernetes.core.helm``.
        - software_config role - an agent whose deployment outlasts ``software_config_hook_timeout``
          is left running, where it was restarted and the deployment lost. If you
          need the restart, raise the timeout.
        - software_config role, its module and filters - ``init_data`` that names
          nothing to poll is refused. Give the server's metadata, or its attribute
          ``os_collect_config``.
      bugfixes:
        - A manifest that sets one side of an either-or field, such as ``value`` or
          ``valueFrom``, removes the other. A key wins over a YAML merge key that
          follows it.
        - A wait no longer judges an edited Route or CRD by its old status, or times
          out on an unused claim whose class the user may not read.
        - OpenShift - image triggers no longer conflict with a server-side apply,
          ``apply`` keeps an ImageStream's other tags, and Projects, tags and Routes
          can be updated in every write mode.
        - helm - Ansible's ``timeout`` leaves no upgrade pending, SOCKS proxies work,
          and so does ``force_conflicts`` on a release that Helm 3 made. With Helm
          4, an edit by hand no longer fails an upgrade.
        - k8s - ``force`` leaves Kubernetes' own finalizers in place and can be rerun
          on a Job or a bound claim. What a task downloads no longer grows with the
          other objects of its namespace.
        - k8s_bundle - a blank file stops the prune, and restored objects that only
          have the bundle's label are listed as ``kept``. Without rights on claims,
          a deleted StatefulSet no longer leaves its Pods running.
        - k8s_cp, k8s_exec and the connection plugins - output that lost its end over
          a slow link no longer counts as success. Thousands of small files can be
          copied out of a Pod. A file that a folder lists but that cannot be looked
          at fails the copy.
        - k8s_upgrade_info - only the revision that a Helm release's next upgrade
          starts from counts, and OpenShift's APIRequestCounts are read.
        - software_config_info and match_capabilities agree with real Heat and Nova
          on deployments that are never signalled, error outputs, and specs left to
          Placement.
      major_changes:
        - The ansible-lint rule ``kubernetes-kind``, ``k8s_validate`` and ``k8s_sandbox``
          check and test a repository without a cluster. The catalogs reach to Kubernetes
          1.37.
        - The modules run behind an Ansible operator's proxy, and waits know the kinds
          of OLM, the Gateway API, cert-manager, Flux, Argo, OpenShift and KubeVirt.
        - helm - repairs a release that has drifted, and keeps its CRDs up to date.
        - k8s_bundle - waves, migrations, ``restart_on_change``, ``atomic``, ``wait_for``
          and ``drift``. Check mode works for a user who may only read, in ``k8s``
          too.
      minor_changes:
        - A failed wait leads with its cause, and ``wait_log_lines`` adds the end
          of the failing containers' logs.
        - '``template`` takes a folder. k8s_bundle takes it beside ``src``, and k8s_kind_info
          and k8s_upgrade_info take all of a bundle''s inputs.'
        - helm_info lists releases when it has no name, and helm_template takes ``kube_version``
          and ``api_versions``.
        - k8s_drain - check mode names the disruption budgets that hold Pods, and
          lists those Pods in ``held_pods``.
        - k8s_rollback and k8s_restart support DeploymentConfigs, and a bundle can
          have OpenShift's Projects, Roles and RoleBindings.
        - software_config role - one run takes a new server to an agent that polls.
      release_summary: This release corrects defaults that gave wrong results, so
        read the porting guide first. It can release an application with one task,
        repair a Helm release, run inside Ansible operators, and check a repository
        without a cluster.
      security_fixes:
        - A credential plugin runs again after any task that could have changed the
          login, so later tasks no longer act as the first user.
        - A user who leaves the ``subjects`` of an OpenShift RoleBinding or ClusterRoleBinding
          loses the role. Run your playbooks once to revoke what earlier runs left.
        - helm, helm_template - no text of ``set_values`` is on the command line,
          no value is in ``command``, and a YAML error quotes none. The diff hides
          the Secrets inside a hook's ``List``.
        - k8s_cp - the diff shows the lines of a file only if its mode lets everyone
          read it.
    fragments:
      - release.yml
    modules:
      - description: Take a Helm release back to an earlier revision
        name: helm_rollback
        namespace: ''
      - description: List the bundles of a cluster, with their objects, readiness
          and drift
        name: k8s_bundle_info
        namespace: ''
      - description: Start a throwaway Kubernetes API server for tests
        name: k8s_sandbox
        namespace: ''
      - description: Set the status and conditions of an object, as its operator does
        name: k8s_status
        namespace: ''
      - description: Check the kinds and fields of manifests, with or without a cluster
        name: k8s_validate
        namespace: ''
    release_date: '2026-12-31'
