---
galaxy_info:
  author: kindred.cluster maintainers
  description: Deploy kube-scheduler config that is checked first, proven afterwards, and rolled back if it fails.
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
