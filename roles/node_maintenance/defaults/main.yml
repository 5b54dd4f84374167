---
node_maintenance_node: "{{ inventory_hostname }}"
node_maintenance_holder: ""
node_maintenance_namespace: kube-system

node_maintenance_max_unavailable: 1
node_maintenance_label_selectors: []
node_maintenance_per_zone: false
node_maintenance_zone_label: topology.kubernetes.io/zone

node_maintenance_ttl: 3600
node_maintenance_claim_timeout: 3600
node_maintenance_ready_timeout: 600

node_maintenance_delete_options: {}
node_maintenance_pod_selectors: []

node_maintenance_connection: {}
node_maintenance_delegate: localhost
