---
minor_changes:
  - k8s_bundle - ``src`` takes a list.
  - k8s_bundle - add ``keep_kinds``, the kinds that ``state=absent`` leaves in place.
  - k8s_bundle - add ``ignore_fields``, the fields that are set at creation and then left alone.
  - >-
    k8s_bundle - add ``adopt_from`` to take over from ``kubectl apply --server-side``, ``kubectl create`` or Helm. Without
    it, the task warns when one of them keeps a field that the manifest dropped.
  - >-
    k8s_bundle - the annotation ``kindred.cluster/keep``, and the keep markers of Helm, Flux and Argo CD, stop a prune, a
    recreate and ``state=absent``.
  - k8s_bundle - the ``replicas`` of an autoscaled workload are set at creation and then left alone.
  - k8s_bundle - Helm's test, delete and rollback hooks are not created, and are reported as ``ignored``.
  - k8s_bundle - with ``wait``, an object that one of the bundle's own webhooks or APIServices must handle waits for it.
  - >-
    k8s_bundle - return a ``summary`` of the changes, and name the objects that go with a Namespace or CRD. A diff
    shortens a CRD's schema, and is shown in check mode despite a conflict. A failure gives each cause once.
bugfixes:
  - >-
    k8s_bundle - ``state=absent`` no longer deletes an adopted Namespace, Project or CRD that holds other people's objects,
    unless ``allow_destroy`` lists its kind. Those that release 0.1.0 created count as adopted.
  - >-
    k8s_bundle - ``recreate`` no longer deletes an object whose replacement lacks an address or room in a quota, and puts
    the old object back if the create fails.
  - k8s_bundle - claims are no longer deleted through their owner, unless ``allow_destroy`` lists them.
  - k8s_bundle - a PersistentVolume is no longer deleted under a claim that stays.
  - k8s_bundle - the record stays when a kind is not served and the user may not list CRDs.
  - k8s_bundle - nothing is pruned when one of the files in ``src`` has no bytes.
  - k8s_bundle - a Job with ``ttlSecondsAfterFinished`` runs once for each version of its spec, and not on every run.
