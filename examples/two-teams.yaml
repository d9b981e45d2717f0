# Two teams share eight GPUs. docs/two-teams.md goes through it.
components:
  - name: train
    image: localhost/busybox:1
    resources: {requests: {cpu: 100m}}
    budget: {nvidia.com/gpu: 8}
    shareBy: owner

usageLabels: [project]

auth:
  # These digests are of the tokens geo-example, vision-example and ops-example. Make real ones with `batchyard token`.
  tokens:
    - name: geo
      sha256: 3a351382e14b1e5de59de34f1244fde444ae3df18ddaaa6c2d6a5a0f74b690a3
      role: submitter
      scope: own
    - name: vision
      sha256: 186d8cf570c3dac71a4b730e624cf336e989228b8231265eaae4cba2c9ecb28f
      role: submitter
      scope: own
    - name: ops
      sha256: bb172bff805801f64068ef04c75c687dc840c5f20b5532d780acabac36ac0c7b
      role: admin
