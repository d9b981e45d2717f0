# The configuration for docker-compose.yml. A change applies without a restart.
# localOnly keeps a web page from reaching the published port under its own host name.
auth: {disabled: true, localOnly: true}
components:
  - name: compute
    image: busybox:1.37
    allowedImages: ["*"]
    command: [sh, -c, 'echo "hello from $BATCHYARD_JOB_NAME"']
