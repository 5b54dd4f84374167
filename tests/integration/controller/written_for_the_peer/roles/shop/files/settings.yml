---
apiVersion: v1
kind: ConfigMap
metadata:
  name: from-file
data:
  text: "{{ 6 * 7 }}"
