# The configuration for docker-compose.yml. A change applies without a restart.
auth: {disabled: true}
components:
  - name: compute
    image: busybox:1.37
    allowedImages: ["*"]
    command: [sh, -c, 'echo "hello from $BATCHYARD_JOB_NAME"']
