# Every job gets a shared volume at /output, for what is too large for a report.
components:
  - name: render
    image: localhost/busybox:1
    podTemplate:
      spec:
        volumes:
          - name: output
            # On a cluster, use a claim that many nodes can write to:
            #   persistentVolumeClaim: {claimName: render-output}
            hostPath: {path: /tmp/batchyard-output, type: Directory}
        containers:
          - name: render
            volumeMounts: [{name: output, mountPath: /output}]
