---
_node_maintenance_file: "{{ [playbook_dir, node_maintenance_tasks] | path_join }}"
_node_maintenance_delete_options: "{{ {'ignore_daemonsets': true} | combine(node_maintenance_delete_options) }}"
_node_maintenance_claim_options: "{{ node_maintenance_connection | combine(_node_maintenance_wish) }}"
_node_maintenance_wish:
  holder: "{{ _node_maintenance_holder }}"
  namespace: "{{ node_maintenance_namespace }}"
  nodes: ["{{ node_maintenance_node }}"]
  label_selectors: "{{ node_maintenance_label_selectors }}"
  max_unavailable: "{{ node_maintenance_max_unavailable }}"
  per_zone: "{{ node_maintenance_per_zone }}"
  zone_label: "{{ node_maintenance_zone_label }}"
  ttl: "{{ node_maintenance_ttl }}"

# The hosts of the batch that have yet to get a claim, and those that have one.
_node_maintenance_batch: "{{ ansible_play_batch | map('extract', hostvars) | selectattr('_node_maintenance_phase', 'defined') }}"
_node_maintenance_waiting: "{{ _node_maintenance_batch | selectattr('_node_maintenance_phase', '==', 'waiting') | map(attribute='inventory_hostname') }}"
_node_maintenance_working: "{{ _node_maintenance_batch | selectattr('_node_maintenance_phase', '==', 'claimed') | map(attribute='inventory_hostname') }}"
