---
minor_changes:
  - k8s_upgrade_info - on OpenShift, the source ``metric`` reads APIRequestCounts, which cover all API servers and name the client.
bugfixes:
  - k8s_upgrade_info - a Namespace is no longer reported as a legacy ``v1`` Project.
  - k8s_info - reading a resource such as ``processedtemplates`` or ProjectRequest says what it supports, and names the one to read.
  - A wait no longer judges an edited Route or CRD by its status from before the edit.
