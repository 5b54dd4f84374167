---
breaking_changes:
  - k8s_scale - an unmet ``current_replicas`` or ``resource_version`` fails the task, unless the number is right already. If you use one as a filter,
    set ``continue_on_error``.
  - k8s_rollback - a missing workload, or one with no earlier revision, fails the task. In a ``rescue`` that may follow a first deployment, set ``ignore_errors``.
  - k8s_scale, k8s_rollback, k8s_restart - a name together with selectors is an error. Remove the selectors, which were ignored.
  - k8s_restart - a StatefulSet whose partition holds back every Pod fails the task. Lower the partition first.
  - k8s - a task fails if a ProjectRequest could not carry the Project's labels or annotations. Leave them out, and have an administrator set them.
  - k8s - a server-side apply of an OpenShift Role or RoleBinding returns the ``rbac.authorization.k8s.io`` object. Read ``subjects`` in place of ``userNames``.
  - openshift_route - ``tls`` settings that the ``termination`` would not use are an error. Set ``termination``, or remove them.
  - openshift_process - ``namespace`` without ``name`` or ``namespace_target`` is an error when objects are written. Rename it to ``namespace_target``.
  - openshift_process - a ``#`` directly after a value in ``parameter_file`` is an error. Put the value in quotes, or a space before the comment.
  - openshift_process - a generator with nothing random in it is an error, and so is ``state=absent`` for objects whose generated names cannot be found.
    Give the value in ``parameters``.
minor_changes:
  - k8s_rollback, k8s_restart - support DeploymentConfigs.
  - k8s_bundle - a bundle can have OpenShift's Projects, Roles and RoleBindings, and ``k8s`` can apply them server-side.
  - k8s_upgrade_info - on OpenShift, the source ``metric`` reads APIRequestCounts, which cover all API servers and name the client.
bugfixes:
  - k8s_upgrade_info - a Namespace is no longer reported as a legacy ``v1`` Project.
  - k8s_info - reading a resource such as ``processedtemplates`` or ProjectRequest says what it supports, and names the one to read.
  - A wait no longer judges an edited Route or CRD by its status from before the edit.
  - A user who leaves the ``subjects`` of an OpenShift RoleBinding or ClusterRoleBinding loses the role. Run your playbooks once to revoke what earlier runs left.
  - A DeploymentConfig whose image trigger has fired no longer conflicts with a bundle or a server-side apply.
  - k8s - ``apply`` keeps the tags that others added to an ImageStream.
  - k8s - every write mode can change a Project's display name, and an administrator its labels and annotations.
  - k8s - an ImageStreamTag whose image is not yet imported can be updated and deleted, and tags work in every write mode.
  - k8s - ``force`` keeps a Build's status, and the history limits of a BuildConfig or DeploymentConfig.
  - A Route can change to ``passthrough`` while it has a ``path``, and a BuildConfig can change its strategy or source.
  - Check mode no longer writes Projects, Roles or RoleBindings on OpenShift 4.2 to 4.4.
