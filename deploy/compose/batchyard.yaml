# The configuration for docker-compose.yml. A change applies without a restart.
# localOnly keeps a web page from reaching the published port under its own host name.
auth: {disabled: true, localOnly: true}
# Batchyard shares the k3s node's network. Pods reach that node at the first address of k3s's range for pods.
url: http://10.42.0.1:8080
components:
  - name: compute
    image: busybox:1.37
    allowedImages: ["*"]
    command: [sh, -c, 'echo "hello from $BATCHYARD_JOB_NAME"']
