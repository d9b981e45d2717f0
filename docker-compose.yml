# A trial on one machine: Postgres, a one-node Kubernetes and Batchyard at http://localhost:8080.
# It has no authentication, so publish its ports on loopback only. See docs/deploying.md.
name: batchyard

services:
  postgres:
    image: postgres:18
    environment:
      POSTGRES_USER: batchyard
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-batchyard}
    volumes:
      - postgres:/var/lib/postgresql
    healthcheck:
      # Over TCP, because the server that first fills the volume listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, batchyard]
      interval: 2s
      retries: 60

  # Pods that are reused or have files take their runner from Batchyard's image, and k3s cannot see the one that Docker builds.
  # So this writes it as an archive into the directory that k3s imports images from, and exits.
  runner-image:
    build: {context: ., target: archive}
    command: [-tag, &runner-image "localhost/batchyard:compose", -output, /images/batchyard.tar]
    network_mode: none
    volumes:
      - images:/images

  kubernetes:
    image: rancher/k3s:v1.34.3-k3s1
    command: [server, --node-name, batchyard, --disable, "traefik,servicelb,metrics-server"]
    privileged: true
    tmpfs: [/run, /var/run]
    environment:
      K3S_KUBECONFIG_OUTPUT: /kubeconfig/config
      K3S_KUBECONFIG_MODE: "644"
    volumes:
      - kubernetes:/var/lib/rancher/k3s
      - images:/var/lib/rancher/k3s/agent/images
      - node-identity:/etc/rancher/node
      - kubeconfig:/kubeconfig
    ports:
      - 127.0.0.1:8080:8080 # Batchyard's, since it shares this network
    healthcheck:
      test: [CMD, kubectl, --kubeconfig, /kubeconfig/config, get, serviceaccount, default]
      interval: 2s
      retries: 90
    depends_on:
      runner-image: {condition: service_completed_successfully}

  batchyard:
    build: .
    # On the node's network the kubeconfig's loopback address works, and jobs can call back.
    network_mode: service:kubernetes
    command: [serve, --config, /etc/batchyard/batchyard.yaml, --listen, "0.0.0.0:8080", --namespace, default]
    environment:
      DATABASE_URL: postgres://batchyard@postgres/batchyard?sslmode=disable
      PGPASSWORD: ${POSTGRES_PASSWORD:-batchyard}
      KUBECONFIG: /kubeconfig/config
      BATCHYARD_RUNNER_IMAGE: *runner-image
    volumes:
      - ./deploy/compose:/etc/batchyard:ro
      - kubeconfig:/kubeconfig:ro
    read_only: true
    restart: on-failure
    stop_grace_period: 30s
    depends_on:
      postgres: {condition: service_healthy}
      kubernetes: {condition: service_healthy, restart: true}

volumes:
  postgres:
  kubernetes:
  images:
  node-identity:
  kubeconfig:
