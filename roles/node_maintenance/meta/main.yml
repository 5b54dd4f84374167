---
galaxy_info:
  author: The kindred.cluster maintainers
  description: Claim and drain a node, run your tasks, and put it back into service.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
  galaxy_tags: [kubernetes, openshift]
dependencies: []
