---
release_summary: >-
  The collection now has every module and plugin of kubernetes.core, including Helm, exec, copy and the connection plugin,
  and runs on ansible-core 2.16 and newer. A redirect runs existing playbooks on it unedited. Bundles protect other people's
  data, and ``k8s_upgrade_info`` finds what a Kubernetes upgrade would break. Playbooks and stored data from 0.1.0 keep
  working.
