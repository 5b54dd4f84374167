---
- name: Upgrade, then try a config that passes the checks but cannot start
  hosts: localhost
  gather_facts: false
  tasks:
    - name: Read where the host's files are
      ansible.builtin.include_vars: "{{ folder }}/host.json"

    - name: Read the scheduler
      kindred.cluster.kube_scheduler_info:
        url: "{{ kube_scheduler_endpoint.url }}"
        kubeconfig: "{{ kube_scheduler_endpoint.kubeconfig }}"
      register: before

    - name: Read kubeadm's record
      kindred.cluster.k8s_info:
        kubeconfig: "{{ folder }}/admin.kubeconfig"
        kind: ConfigMap
        namespace: kube-system
        name: kubeadm-config
      register: recorded

    - name: Have kubeadm write the manifest anew from its record in the cluster
      ansible.builtin.command:
        argv: ["{{ ansible_playbook_python }}", -m, tests.support.stand_ins.kube_scheduler_hosts, "{{ folder }}/host"]
        stdin: "{{ recorded.resources[0].data.ClusterConfiguration }}"
        chdir: "{{ checkout }}"
      changed_when: true

    - name: Wait until the upgraded scheduler runs
      kindred.cluster.kube_scheduler_info:
        url: "{{ kube_scheduler_endpoint.url }}"
        kubeconfig: "{{ kube_scheduler_endpoint.kubeconfig }}"
        previous: "{{ before }}"
      register: upgraded
      until: upgraded.restarted | default(false) and upgraded.healthy
      retries: 120
      delay: 1

    - name: Roll out a config whose kubeconfig is missing
      block:
        - name: Run the role
          ansible.builtin.include_role:
            name: kindred.cluster.kube_scheduler
          vars:
            kube_scheduler_timeout: 3
            kube_scheduler_config:
              clientConnection: {kubeconfig: /not/there}
      rescue:
        - name: Keep the message
          ansible.builtin.set_fact:
            failure: "{{ ansible_failed_result.msg }}"

    - name: See that the config survived the upgrade, and that the bad one was rolled back
      ansible.builtin.assert:
        that:
          - upgraded.config == before.config
          - "'/not/there: no such file' in failure"
          - "'The scheduler is healthy with its old files.' in failure"
