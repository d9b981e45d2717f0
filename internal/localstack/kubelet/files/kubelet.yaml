apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
containerRuntimeEndpoint: unix:///var/lib/batchyard/containerd.sock
# Pods share this network, so only the cluster's certificate gets in.
address: {{.NodeIP}}
port: {{.Port}}
healthzPort: 0
tlsCertFile: cluster.crt
tlsPrivateKeyFile: cluster.key
authentication: {anonymous: {enabled: false}, webhook: {enabled: false}, x509: {clientCAFile: cluster.crt}}
authorization: {mode: AlwaysAllow}
clusterDNS: [{{.DNSIP}}]
clusterDomain: cluster.local
resolvConf: ""
maxPods: 250
nodeStatusReportFrequency: 10s
# By default it takes a minute or two to notice that a volume is over its size limit.
volumeStatsAggPeriod: 5s
volumePluginDir: /run/volume-plugins
cgroupDriver: cgroupfs
failCgroupV1: false
failSwapOn: false
makeIPTablesUtilChains: false
oomScoreAdj: 0
# A developer's full disk is no reason to evict pods or to drop images that cannot be pulled again.
evictionHard: {memory.available: "0%", nodefs.available: "0%", nodefs.inodesFree: "0%", imagefs.available: "0%"}
imageGCHighThresholdPercent: 100
# Tolerates the limits that root has in a sandbox.
featureGates: {KubeletInUserNamespace: true}
