"""What each Kubernetes release serves. `make catalogs` writes this file: do not edit it."""

from __future__ import annotations

OLDEST, NEWEST = 17, 37
# Below each API version, its resources. A number is a minor release of Kubernetes 1, and - is none. The columns:
# plural, Kind, namespaced or cluster, short names, verbs, on or off by default, arrived, deprecated, removed, and the
# plural.group of a successor that is another resource.
TABLE = """
admissionregistration.k8s.io/v1
  mutatingadmissionpolicies MutatingAdmissionPolicy cluster - all on 36 - - -
  mutatingadmissionpolicybindings MutatingAdmissionPolicyBinding cluster - all on 36 - - -
  mutatingwebhookconfigurations MutatingWebhookConfiguration cluster - all on - - - -
  validatingadmissionpolicies ValidatingAdmissionPolicy cluster - all on 30 - - -
  validatingadmissionpolicybindings ValidatingAdmissionPolicyBinding cluster - all on 30 - - -
  validatingwebhookconfigurations ValidatingWebhookConfiguration cluster - all on - - - -
admissionregistration.k8s.io/v1alpha1
  mutatingadmissionpolicies MutatingAdmissionPolicy cluster - all off 32 35 38 -
  mutatingadmissionpolicybindings MutatingAdmissionPolicyBinding cluster - all off 32 35 38 -
  validatingadmissionpolicies ValidatingAdmissionPolicy cluster - all off 26 - 32 -
  validatingadmissionpolicybindings ValidatingAdmissionPolicyBinding cluster - all off 26 - 32 -
admissionregistration.k8s.io/v1beta1
  mutatingadmissionpolicies MutatingAdmissionPolicy cluster - all off 34 37 40 -
  mutatingadmissionpolicybindings MutatingAdmissionPolicyBinding cluster - all off 34 37 40 -
  mutatingwebhookconfigurations MutatingWebhookConfiguration cluster - all on - 16 22 -
  validatingadmissionpolicies ValidatingAdmissionPolicy cluster - all off 28 31 34 -
  validatingadmissionpolicybindings ValidatingAdmissionPolicyBinding cluster - all off 28 31 34 -
  validatingwebhookconfigurations ValidatingWebhookConfiguration cluster - all on - 16 22 -
apiextensions.k8s.io/v1
  customresourcedefinitions CustomResourceDefinition cluster crd,crds all on - - - -
apiextensions.k8s.io/v1beta1
  customresourcedefinitions CustomResourceDefinition cluster crd,crds all on - 16 22 -
apiregistration.k8s.io/v1
  apiservices APIService cluster - all on - - - -
apiregistration.k8s.io/v1beta1
  apiservices APIService cluster - all on - 19 22 -
apps/v1
  controllerrevisions ControllerRevision namespaced - all on - - - -
  daemonsets DaemonSet namespaced ds all on - - - -
  deployments Deployment namespaced deploy all on - - - -
  replicasets ReplicaSet namespaced rs all on - - - -
  statefulsets StatefulSet namespaced sts all on - - - -
apps/v1beta1
  controllerrevisions ControllerRevision namespaced - all on - - 16 -
  deployments Deployment namespaced deploy all on - - 16 -
  statefulsets StatefulSet namespaced sts all on - - 16 -
apps/v1beta2
  controllerrevisions ControllerRevision namespaced - all on - - 16 -
  daemonsets DaemonSet namespaced ds all on - - 16 -
  deployments Deployment namespaced deploy all on - - 16 -
  replicasets ReplicaSet namespaced rs all on - - 16 -
  statefulsets StatefulSet namespaced sts all on - - 16 -
auditregistration.k8s.io/v1alpha1
  auditsinks AuditSink cluster - all off - - 19 -
authentication.k8s.io/v1
  selfsubjectreviews SelfSubjectReview cluster - create on 28 - - -
  tokenreviews TokenReview cluster - create on - - - -
authentication.k8s.io/v1alpha1
  selfsubjectreviews SelfSubjectReview cluster - create off 26 29 32 -
authentication.k8s.io/v1beta1
  selfsubjectreviews SelfSubjectReview cluster - create off 27 30 33 -
  tokenreviews TokenReview cluster - create on - 19 22 -
authorization.k8s.io/v1
  localsubjectaccessreviews LocalSubjectAccessReview namespaced - create on - - - -
  selfsubjectaccessreviews SelfSubjectAccessReview cluster - create on - - - -
  selfsubjectrulesreviews SelfSubjectRulesReview cluster - create on - - - -
  subjectaccessreviews SubjectAccessReview cluster - create on - - - -
authorization.k8s.io/v1beta1
  localsubjectaccessreviews LocalSubjectAccessReview namespaced - create on - 19 22 -
  selfsubjectaccessreviews SelfSubjectAccessReview cluster - create on - 19 22 -
  selfsubjectrulesreviews SelfSubjectRulesReview cluster - create on - 19 22 -
  subjectaccessreviews SubjectAccessReview cluster - create on - 19 22 -
autoscaling/v1
  horizontalpodautoscalers HorizontalPodAutoscaler namespaced hpa all on - - - -
autoscaling/v2
  horizontalpodautoscalers HorizontalPodAutoscaler namespaced hpa all on 23 - - -
autoscaling/v2beta1
  horizontalpodautoscalers HorizontalPodAutoscaler namespaced hpa all on - 22 25 -
autoscaling/v2beta2
  horizontalpodautoscalers HorizontalPodAutoscaler namespaced hpa all on - 23 26 -
batch/v1
  cronjobs CronJob namespaced cj all on 21 - - -
  jobs Job namespaced - all on - - - -
batch/v1beta1
  cronjobs CronJob namespaced cj all on - 21 25 -
batch/v2alpha1
  cronjobs CronJob namespaced cj all off - - 21 -
certificates.k8s.io/v1
  certificatesigningrequests CertificateSigningRequest cluster csr all on 19 - - -
  clustertrustbundles ClusterTrustBundle cluster - all on 37 - - -
  podcertificaterequests PodCertificateRequest namespaced - all on 37 - - -
certificates.k8s.io/v1alpha1
  clustertrustbundles ClusterTrustBundle cluster - all off 27 34 37 -
  podcertificaterequests PodCertificateRequest namespaced - all off 34 - 35 -
certificates.k8s.io/v1beta1
  certificatesigningrequests CertificateSigningRequest cluster csr all on - 19 22 -
  clustertrustbundles ClusterTrustBundle cluster - all off 33 37 40 -
  podcertificaterequests PodCertificateRequest namespaced - all off 35 37 40 -
coordination.k8s.io/v1
  leases Lease namespaced - all on - - - -
coordination.k8s.io/v1alpha1
  leasecandidates LeaseCandidate namespaced - all off 31 - 32 -
coordination.k8s.io/v1alpha2
  leasecandidates LeaseCandidate namespaced - all off 32 35 38 -
coordination.k8s.io/v1beta1
  leasecandidates LeaseCandidate namespaced - all off 33 36 39 -
  leases Lease namespaced - all on - 19 22 -
discovery.k8s.io/v1
  endpointslices EndpointSlice namespaced - all on 21 - - -
discovery.k8s.io/v1beta1
  endpointslices EndpointSlice namespaced - all on - 21 25 -
events.k8s.io/v1
  events Event namespaced ev all on 19 - - -
events.k8s.io/v1beta1
  events Event namespaced ev all on - 22 25 -
extensions/v1beta1
  daemonsets DaemonSet namespaced ds all on - - 16 -
  deployments Deployment namespaced deploy all on - - 16 -
  ingresses Ingress namespaced ing all on - 14 22 -
  networkpolicies NetworkPolicy namespaced netpol all on - - 16 -
  podsecuritypolicies PodSecurityPolicy cluster psp all on - - 16 -
  replicasets ReplicaSet namespaced rs all on - - 16 -
flowcontrol.apiserver.k8s.io/v1
  flowschemas FlowSchema cluster - all on 29 - - -
  prioritylevelconfigurations PriorityLevelConfiguration cluster - all on 29 - - -
flowcontrol.apiserver.k8s.io/v1alpha1
  flowschemas FlowSchema cluster - all off 18 20 21 -
  prioritylevelconfigurations PriorityLevelConfiguration cluster - all off 18 20 21 -
flowcontrol.apiserver.k8s.io/v1beta1
  flowschemas FlowSchema cluster - all on 20 23 26 -
  prioritylevelconfigurations PriorityLevelConfiguration cluster - all on 20 23 26 -
flowcontrol.apiserver.k8s.io/v1beta2
  flowschemas FlowSchema cluster - all on 23 26 29 -
  prioritylevelconfigurations PriorityLevelConfiguration cluster - all on 23 26 29 -
flowcontrol.apiserver.k8s.io/v1beta3
  flowschemas FlowSchema cluster - all on 26 29 32 -
  prioritylevelconfigurations PriorityLevelConfiguration cluster - all on 26 29 32 -
internal.apiserver.k8s.io/v1alpha1
  storageversions StorageVersion cluster - all off 20 - - -
lifecycle.k8s.io/v1alpha1
  evictionrequests EvictionRequest namespaced - all off 37 40 43 -
  evictions Eviction namespaced - all off 37 40 43 -
networking.k8s.io/v1
  ingressclasses IngressClass cluster - all on 19 - - -
  ingresses Ingress namespaced ing all on 19 - - -
  ipaddresses IPAddress cluster ip all on 33 - - -
  networkpolicies NetworkPolicy namespaced netpol all on - - - -
  servicecidrs ServiceCIDR cluster - all on 33 - - -
networking.k8s.io/v1alpha1
  clustercidrs ClusterCIDR cluster cc all off 25 - 29 -
  ipaddresses IPAddress cluster ip all off 27 30 31 -
  servicecidrs ServiceCIDR cluster - all off 29 30 31 -
networking.k8s.io/v1beta1
  ingressclasses IngressClass cluster - all on 18 19 22 -
  ingresses Ingress namespaced ing all on - 19 22 -
  ipaddresses IPAddress cluster ip all off 31 34 37 -
  servicecidrs ServiceCIDR cluster - all off 31 34 37 -
node.k8s.io/v1
  runtimeclasses RuntimeClass cluster - all on 20 - - -
node.k8s.io/v1alpha1
  runtimeclasses RuntimeClass cluster - all off - - 24 -
node.k8s.io/v1beta1
  runtimeclasses RuntimeClass cluster - all on - 22 25 -
policy/v1
  poddisruptionbudgets PodDisruptionBudget namespaced pdb all on 21 - - -
policy/v1beta1
  poddisruptionbudgets PodDisruptionBudget namespaced pdb all on - 21 25 -
  podsecuritypolicies PodSecurityPolicy cluster psp all on - 21 25 -
rbac.authorization.k8s.io/v1
  clusterrolebindings ClusterRoleBinding cluster - all on - - - -
  clusterroles ClusterRole cluster - all on - - - -
  rolebindings RoleBinding namespaced - all on - - - -
  roles Role namespaced - all on - - - -
rbac.authorization.k8s.io/v1alpha1
  clusterrolebindings ClusterRoleBinding cluster - all off - - 23 -
  clusterroles ClusterRole cluster - all off - - 23 -
  rolebindings RoleBinding namespaced - all off - - 23 -
  roles Role namespaced - all off - - 23 -
rbac.authorization.k8s.io/v1beta1
  clusterrolebindings ClusterRoleBinding cluster - all on - 17 22 -
  clusterroles ClusterRole cluster - all on - 17 22 -
  rolebindings RoleBinding namespaced - all on - 17 22 -
  roles Role namespaced - all on - 17 22 -
resource.k8s.io/v1
  deviceclasses DeviceClass cluster - all on 34 - - -
  devicetaintrules DeviceTaintRule cluster - all on 37 - - -
  resourceclaims ResourceClaim namespaced - all on 34 - - -
  resourceclaimtemplates ResourceClaimTemplate namespaced - all on 34 - - -
  resourceslices ResourceSlice cluster - all on 34 - - -
resource.k8s.io/v1alpha2
  podschedulingcontexts PodSchedulingContext namespaced - all off 27 - 31 -
  resourceclaimparameters ResourceClaimParameters namespaced - all off 30 - 31 -
  resourceclaims ResourceClaim namespaced - all off 27 - 31 -
  resourceclaimtemplates ResourceClaimTemplate namespaced - all off 27 - 31 -
  resourceclasses ResourceClass cluster - all off 27 - 31 -
  resourceclassparameters ResourceClassParameters namespaced - all off 30 - 31 -
  resourceslices ResourceSlice cluster - all off 30 - 31 -
resource.k8s.io/v1alpha3
  deviceclasses DeviceClass cluster - all off 31 - 34 -
  devicetaintrules DeviceTaintRule cluster - all off 33 36 39 -
  podschedulingcontexts PodSchedulingContext namespaced - all off 31 - 32 -
  resourceclaims ResourceClaim namespaced - all off 31 - 34 -
  resourceclaimtemplates ResourceClaimTemplate namespaced - all off 31 - 34 -
  resourcepoolstatusrequests ResourcePoolStatusRequest cluster - all off 36 39 42 -
  resourceslices ResourceSlice cluster - all off 31 - 34 -
resource.k8s.io/v1beta1
  deviceclasses DeviceClass cluster - all off 32 35 38 -
  resourceclaims ResourceClaim namespaced - all off 32 35 38 -
  resourceclaimtemplates ResourceClaimTemplate namespaced - all off 32 35 38 -
  resourceslices ResourceSlice cluster - all off 32 35 38 -
resource.k8s.io/v1beta2
  deviceclasses DeviceClass cluster - all off 33 36 39 -
  devicetaintrules DeviceTaintRule cluster - all off 36 39 42 -
  resourceclaims ResourceClaim namespaced - all off 33 36 39 -
  resourceclaimtemplates ResourceClaimTemplate namespaced - all off 33 36 39 -
  resourceslices ResourceSlice cluster - all off 33 36 39 -
scheduling.k8s.io/v1
  priorityclasses PriorityClass cluster pc all on - - - -
scheduling.k8s.io/v1alpha1
  priorityclasses PriorityClass cluster pc all off - - 23 -
  workloads Workload namespaced - all off 35 - 36 -
scheduling.k8s.io/v1alpha2
  podgroups PodGroup namespaced - all off 36 - 37 -
  workloads Workload namespaced - all off 36 - 37 -
scheduling.k8s.io/v1alpha3
  compositepodgroups CompositePodGroup namespaced - all off 37 - - -
  podgroups PodGroup namespaced - all off 37 - - -
  workloads Workload namespaced - all off 37 - - -
scheduling.k8s.io/v1beta1
  podgroups PodGroup namespaced - all off 37 40 43 -
  priorityclasses PriorityClass cluster pc all on - 14 22 -
  workloads Workload namespaced - all off 37 40 43 -
settings.k8s.io/v1alpha1
  podpresets PodPreset namespaced - all off - - 20 -
storage.k8s.io/v1
  csidrivers CSIDriver cluster - all on 18 - - -
  csinodes CSINode cluster - all on - - - -
  csistoragecapacities CSIStorageCapacity namespaced - all on 24 - - -
  storageclasses StorageClass cluster sc all on - - - -
  volumeattachments VolumeAttachment cluster - all on - - - -
  volumeattributesclasses VolumeAttributesClass cluster vac all on 34 - - -
storage.k8s.io/v1alpha1
  csistoragecapacities CSIStorageCapacity namespaced - all off 19 21 24 -
  volumeattachments VolumeAttachment cluster - all off - 21 23 -
  volumeattributesclasses VolumeAttributesClass cluster vac all off 29 32 35 -
storage.k8s.io/v1beta1
  csidrivers CSIDriver cluster - all on - 19 22 -
  csinodes CSINode cluster - all on - 17 22 -
  csistoragecapacities CSIStorageCapacity namespaced - all on 21 24 27 -
  storageclasses StorageClass cluster sc all on - 19 22 -
  volumeattachments VolumeAttachment cluster - all on - 19 22 -
  volumeattributesclasses VolumeAttributesClass cluster vac all off 31 34 37 -
storagemigration.k8s.io/v1
  storageversionmigrations StorageVersionMigration cluster - all on 37 - - -
storagemigration.k8s.io/v1alpha1
  storageversionmigrations StorageVersionMigration cluster - all off 30 33 35 -
storagemigration.k8s.io/v1beta1
  storageversionmigrations StorageVersionMigration cluster - all off 35 37 40 -
v1
  bindings Binding namespaced - create on - - - -
  componentstatuses ComponentStatus cluster cs get,list on - 19 - -
  configmaps ConfigMap namespaced cm all on - - - -
  endpoints Endpoints namespaced ep all on - 33 - endpointslices.discovery.k8s.io
  events Event namespaced ev all on - - - -
  limitranges LimitRange namespaced limits all on - - - -
  namespaces Namespace cluster ns create,delete,get,list,patch,update,watch on - - - -
  nodes Node cluster no all on - - - -
  persistentvolumeclaims PersistentVolumeClaim namespaced pvc all on - - - -
  persistentvolumes PersistentVolume cluster pv all on - - - -
  pods Pod namespaced po all on - - - -
  podtemplates PodTemplate namespaced - all on - - - -
  replicationcontrollers ReplicationController namespaced rc all on - - - -
  resourcequotas ResourceQuota namespaced quota all on - - - -
  secrets Secret namespaced - all on - - - -
  serviceaccounts ServiceAccount namespaced sa all on - - - -
  services Service namespaced svc all on - - - -
"""
