"""The releases for which there is no server to run, from what upstream published. docs/development/upgrades.md has the sources."""

from __future__ import annotations

NEWEST = 37
# API version, plural, Kind, scope, on or off by default, arrived, deprecated, removed. A row may replace a server's.
_ROWS = """
admissionregistration.k8s.io/v1 mutatingadmissionpolicies MutatingAdmissionPolicy cluster on 36 - -
admissionregistration.k8s.io/v1 mutatingadmissionpolicybindings MutatingAdmissionPolicyBinding cluster on 36 - -
admissionregistration.k8s.io/v1alpha1 mutatingadmissionpolicies MutatingAdmissionPolicy cluster off 32 35 38
admissionregistration.k8s.io/v1alpha1 mutatingadmissionpolicybindings MutatingAdmissionPolicyBinding cluster off 32 35 38
admissionregistration.k8s.io/v1beta1 mutatingadmissionpolicies MutatingAdmissionPolicy cluster off 34 37 40
admissionregistration.k8s.io/v1beta1 mutatingadmissionpolicybindings MutatingAdmissionPolicyBinding cluster off 34 37 40
certificates.k8s.io/v1 clustertrustbundles ClusterTrustBundle cluster on 37 - -
certificates.k8s.io/v1 podcertificaterequests PodCertificateRequest namespaced on 37 - -
certificates.k8s.io/v1alpha1 podcertificaterequests PodCertificateRequest namespaced off 34 - 35
certificates.k8s.io/v1beta1 clustertrustbundles ClusterTrustBundle cluster off 33 37 40
certificates.k8s.io/v1beta1 podcertificaterequests PodCertificateRequest namespaced off 35 37 40
coordination.k8s.io/v1alpha2 leasecandidates LeaseCandidate namespaced off 32 35 38
coordination.k8s.io/v1beta1 leasecandidates LeaseCandidate namespaced off 33 36 39
lifecycle.k8s.io/v1alpha1 evictionrequests EvictionRequest namespaced off 37 40 43
lifecycle.k8s.io/v1alpha1 evictions Eviction namespaced off 37 40 43
resource.k8s.io/v1 devicetaintrules DeviceTaintRule cluster on 37 - -
resource.k8s.io/v1alpha3 devicetaintrules DeviceTaintRule cluster off 33 36 39
resource.k8s.io/v1alpha3 resourcepoolstatusrequests ResourcePoolStatusRequest cluster off 36 39 42
resource.k8s.io/v1beta1 deviceclasses DeviceClass cluster off 32 35 38
resource.k8s.io/v1beta1 resourceclaims ResourceClaim namespaced off 32 35 38
resource.k8s.io/v1beta1 resourceclaimtemplates ResourceClaimTemplate namespaced off 32 35 38
resource.k8s.io/v1beta1 resourceslices ResourceSlice cluster off 32 35 38
resource.k8s.io/v1beta2 deviceclasses DeviceClass cluster off 33 36 39
resource.k8s.io/v1beta2 devicetaintrules DeviceTaintRule cluster off 36 39 42
resource.k8s.io/v1beta2 resourceclaims ResourceClaim namespaced off 33 36 39
resource.k8s.io/v1beta2 resourceclaimtemplates ResourceClaimTemplate namespaced off 33 36 39
resource.k8s.io/v1beta2 resourceslices ResourceSlice cluster off 33 36 39
scheduling.k8s.io/v1alpha1 workloads Workload namespaced off 35 - 36
scheduling.k8s.io/v1alpha2 podgroups PodGroup namespaced off 36 - 37
scheduling.k8s.io/v1alpha2 workloads Workload namespaced off 36 - 37
scheduling.k8s.io/v1alpha3 compositepodgroups CompositePodGroup namespaced off 37 - -
scheduling.k8s.io/v1alpha3 podgroups PodGroup namespaced off 37 - -
scheduling.k8s.io/v1alpha3 workloads Workload namespaced off 37 - -
scheduling.k8s.io/v1beta1 podgroups PodGroup namespaced off 37 40 43
scheduling.k8s.io/v1beta1 workloads Workload namespaced off 37 40 43
storagemigration.k8s.io/v1 storageversionmigrations StorageVersionMigration cluster on 37 - -
storagemigration.k8s.io/v1alpha1 storageversionmigrations StorageVersionMigration cluster off 30 33 35
storagemigration.k8s.io/v1beta1 storageversionmigrations StorageVersionMigration cluster off 35 37 40
"""


def rows():
    """By API version and plural. None has a short name or a successor, and each has all verbs."""
    found = {}
    for line in _ROWS.strip().splitlines():
        api_version, plural, kind, scope, *lifetime = line.split()
        found[api_version, plural] = f"  {plural} {kind} {scope} - all {' '.join(lifetime)} -"
    return found
