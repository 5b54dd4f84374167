"""The kinds that OpenShift once served as `v1`, and the groups that they moved to."""

from __future__ import annotations

from .catalog import Resource

_KINDS_OF_GROUP = {
    "apps": "DeploymentConfig DeploymentConfigRollback DeploymentLog DeploymentRequest",
    "authorization": "Role RoleBinding ClusterRole ClusterRoleBinding RoleBindingRestriction SubjectRulesReview "
    "SelfSubjectRulesReview ResourceAccessReview LocalResourceAccessReview SubjectAccessReview "
    "LocalSubjectAccessReview",
    "build": "Build BuildConfig BuildLog BuildRequest BinaryBuildRequestOptions",
    "image": "Image ImageSignature ImageStream ImageStreamImage ImageStreamImport ImageStreamMapping ImageStreamTag",
    "network": "ClusterNetwork EgressNetworkPolicy HostSubnet NetNamespace",
    "oauth": "OAuthAccessToken OAuthAuthorizeToken OAuthClient OAuthClientAuthorization",
    "project": "Project ProjectRequest",
    "quota": "ClusterResourceQuota AppliedClusterResourceQuota",
    "route": "Route",
    "security": "SecurityContextConstraints PodSecurityPolicyReview PodSecurityPolicySubjectReview "
    "PodSecurityPolicySelfSubjectReview",
    "template": "Template",
    "user": "User Group Identity UserIdentityMapping",
}
GROUP_OF_KIND = {kind: f"{group}.openshift.io" for group, kinds in _KINDS_OF_GROUP.items() for kind in kinds.split()}
# Kubernetes has its own RBAC and access reviews, so these kinds may go on to a *.k8s.io group.
SHARED_WITH_KUBERNETES = "authorization.openshift.io"


def home_group(resource: Resource) -> str:
    """The group that a resource belongs to, wherever it is served."""
    return GROUP_OF_KIND.get(resource.kind, "/oapi") if resource.served_at.oapi else resource.group


def group_of_name(name: str) -> str | None:
    """The group of the legacy kind that `name` spells as a Kind or plural."""
    return next((group for kind, group in GROUP_OF_KIND.items() if name in (kind.lower(), *plurals(kind))), None)


def plurals(kind: str) -> tuple[str, ...]:
    """The ways in which English could make the Kind's own plural."""
    word = kind.lower()
    return f"{word}s", f"{word}es", f"{word[:-1]}ies", word
